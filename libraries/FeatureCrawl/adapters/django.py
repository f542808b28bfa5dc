"""An adapter for Django's admin site. It runs the project's own code in the crawl's process."""

import os
import pkgutil
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from FeatureCrawl.adapters.base import Adapter, KnownRecord, MenuEntry, Minted
from FeatureCrawl.config import Config
from FeatureCrawl.model.database import MARKER, SuiteDatabase
from FeatureCrawl.model.errors import CrawlError, suggest

_OPTIONS = {"settings": "", "path": ".", "database_url_env": "", "site": "django.contrib.admin:site"}
_A_FEW = 3
_SAMPLE = 20


class DjangoAdapter(Adapter):
    """`app.adapter_options` holds `settings` (the module), and optionally `path` (the folder to import it from),
    `database_url_env` (the variable from which it reads its database URL) and `site` (`module:object`).

    With no suite database, Django is not loaded and every answer is left to the config and the page.
    """

    def __init__(self, config: Config, database: SuiteDatabase | None) -> None:
        super().__init__(config, database)
        for name in config.app.adapter_options.keys() - _OPTIONS:
            raise CrawlError(f"Unknown key '{name}' in app.adapter_options; {suggest(name, _OPTIONS)}")
        path = (_OPTIONS | config.app.adapter_options)["path"]
        if (folder := str((config.folder / path).resolve())) not in sys.path:
            sys.path.insert(0, folder)
        self._admins: dict[str, Any] = {}
        if database:
            self._site = _start_django(config, database)
            self._must_be_on_the_suite_database()
            self._admins = {model._meta.label_lower: admin for model, admin in self._site._registry.items()}

    def sections(self) -> list[MenuEntry] | None:
        return self._entries(sorted(self._admins)) if self.database else None

    def menu(self, username: str) -> list[MenuEntry] | None:
        if not (request := self._request(username)):
            return None
        apps = self._site.get_app_list(request) if self._site.has_permission(request) else []
        models = [entry.get("model") for app in apps for entry in app["models"] if entry.get("admin_url")]
        return self._entries([model._meta.label_lower for model in models if model])

    def levels(self, username: str) -> dict[str, int] | None:
        request = self._request(username)
        return {name: self._level(admin, request) for name, admin in self._admins.items()} if request else None

    def field_levels(self, username: str, section: str) -> dict[str, int] | None:
        """Rights can differ from record to record, so a field has its highest level on the list's first ones."""
        admin, request = self._admins.get(section), self._request(username)
        if not (admin and request and self._level(admin, request) and (listed := _listed(admin, request, _SAMPLE))):
            return None
        from django.contrib.admin.utils import flatten_fieldsets

        levels = {field.name: 0 for field in (*admin.opts.fields, *admin.opts.many_to_many)}
        for record in listed:
            level, read_only = self._level(admin, request, record), admin.get_readonly_fields(request, record)
            for field in flatten_fieldsets(admin.get_fieldsets(request, record)):
                name = getattr(field, "__name__", field)
                levels[name] = max(levels.get(name, 0), min(level, 1) if field in read_only else level)
        return levels

    def records(self, username: str) -> list[KnownRecord]:
        """A foreign record is one that another persona has, so that the probe of it has a control."""
        if not (request := self._request(username)):
            return []
        names = (persona.username for persona in self.config.personas.values())
        others = [found for name in names if name and name != username and (found := self._request(name))]
        records = []
        for section, admin in self._admins.items():
            if not self._level(admin, request) or admin.list_display_links is None:
                continue
            own = [record.pk for record in _listed(admin, request, _A_FEW) if self._level(admin, request, record)]
            mine = admin.get_queryset(request).values("pk")
            foreign = {
                record.pk: None
                for other in others
                if self._level(admin, other)
                for record in admin.get_queryset(other).exclude(pk__in=mine).order_by("pk")[:_A_FEW]
                if self._level(admin, other, record)
            }
            for key in (*own, *list(foreign)[:_A_FEW]):
                records.append(KnownRecord(section, self._address(admin, "change", key), key in own))
        return records

    def routes(self) -> list[str] | None:
        """The URLconf, which names no methods."""
        if not self.database:
            return None
        from django.urls import get_resolver

        return sorted(set(_routes(get_resolver().url_patterns, "/")))

    def mint_session(self, username: str) -> Minted | None:
        if not (request := self._request(username)):
            return None
        from django.conf import settings
        from django.contrib import auth

        self._must_be_on_the_suite_database()
        user, session = request.user, request.session
        backends = [
            path
            for path in settings.AUTHENTICATION_BACKENDS
            if hasattr(backend := auth.load_backend(path), "get_user") and backend.get_user(user.pk)
        ]
        if not backends:  # The user is not active, and the login form will say so.
            return None
        session[auth.SESSION_KEY] = user._meta.pk.value_to_string(user)
        session[auth.BACKEND_SESSION_KEY] = backends[0]
        session[auth.HASH_SESSION_KEY] = user.get_session_auth_hash()
        session.save()
        return Minted(cookies={settings.SESSION_COOKIE_NAME: session.session_key})

    def end_session(self, session: Minted) -> None:
        if self.database:
            self._must_be_on_the_suite_database()
            for key in session.cookies.values():
                _session(key).delete()

    def _must_be_on_the_suite_database(self) -> None:
        from django.db import DatabaseError, connection

        assert self.database
        location, name = self.database.location, str(connection.settings_dict["NAME"])
        # The name is compared first, so that no other database is even opened.
        if (Path(name).resolve() == location.path) if location.path else (name == location.name):
            try:
                with connection.cursor() as cursor:
                    cursor.execute(f"SELECT token FROM {MARKER}")
                    if list(cursor.fetchall()) == [(self.database.token,)]:
                        return
            except DatabaseError:
                pass
        raise CrawlError(
            f"Django's database '{name}' is not the marked suite database {location.label}: set"
            " app.adapter_options.database_url_env to the variable from which the settings read the database's URL."
        )

    def _request(self, username: str) -> Any:
        """A request by this user, read afresh so that no permission is cached. None if there is no such user."""
        if not self.database:
            return None
        from django.contrib.auth import get_user_model
        from django.test import RequestFactory

        users = get_user_model()
        if not (user := users._default_manager.filter(**{users.USERNAME_FIELD: username}).first()):
            return None
        request = RequestFactory().get("/")
        request.user, request.session = user, _session(None)
        return request

    def _level(self, admin: Any, request: Any, record: Any = None) -> int:
        if not self._site.has_permission(request):
            return 0
        return 2 if admin.has_change_permission(request, record) else int(admin.has_view_permission(request, record))

    def _entries(self, sections: list[str]) -> list[MenuEntry]:
        admins = {name: self._admins[name] for name in sections}
        apps = {admin.opts.app_label: str(admin.opts.app_config.verbose_name) for admin in admins.values()}
        return [MenuEntry(label, title=title) for label, title in apps.items()] + [
            MenuEntry(name, self._address(one, "changelist"), _title(one), one.opts.app_label)
            for name, one in admins.items()
        ]

    def _address(self, admin: Any, view: str, *keys: object) -> str:
        from django.contrib.admin.utils import quote
        from django.urls import reverse

        name = f"admin:{admin.opts.app_label}_{admin.opts.model_name}_{view}"
        return str(reverse(name, args=[quote(key) for key in keys], current_app=self._site.name))


def _start_django(config: Config, database: SuiteDatabase) -> Any:
    options = _OPTIONS | config.app.adapter_options
    if not options["settings"]:
        raise CrawlError("The Django adapter needs the settings module: set app.adapter_options.settings.")
    os.environ["DJANGO_SETTINGS_MODULE"] = options["settings"]
    if options["database_url_env"]:
        os.environ[options["database_url_env"]] = database.url
    import django
    from django.urls import get_resolver

    django.setup()
    get_resolver().check()  # Some projects register their models as their URLs load.
    return pkgutil.resolve_name(options["site"])


def _routes(patterns: list[Any], prefix: str) -> Iterator[str]:
    from django.utils.regex_helper import normalize

    for entry in patterns:
        # A pattern that Django cannot reverse either, such as one with alternatives, gives no text.
        regex = entry.pattern.regex.pattern
        for text, names in normalize(regex):
            if not text and re.sub(r"\\Z|[$^]", "", regex):
                continue
            path = prefix + re.sub(r"%\((\w+)\)s", r"{\1}", text) if names else prefix + text
            if hasattr(entry, "url_patterns"):
                yield from _routes(entry.url_patterns, path)
            elif getattr(entry.callback, "__name__", "") != "catch_all_view":
                yield path


def _listed(admin: Any, request: Any, count: int) -> list[Any]:
    return list(admin.get_changelist_instance(request).result_list[:count])


def _title(admin: Any) -> str:
    title = str(admin.opts.verbose_name_plural)
    return title[:1].upper() + title[1:]


def _session(key: str | None) -> Any:
    from django.conf import settings

    return import_module(settings.SESSION_ENGINE).SessionStore(key)
