"""Takes one permission check at a time out of a copy of Django's admin, and says whether the crawl names it.

Usage: python -m bench.weakened reads|writes [WORD...]. With words, only the checks whose names hold one are tried.
"""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import django
import tomlkit

EXAMPLE = Path(__file__).parents[1] / "examples" / "django"
OPTIONS, USERS = "contrib/admin/options.py", "contrib/auth/admin.py"
LOOKUP = "self.get_object(request, unquote(object_id), to_field)"
UNSCOPED = "self.model._default_manager.filter(pk=unquote(object_id)).first()"


class Check(NamedTuple):
    """In `file`, the first `find` after `after` becomes `replace`."""

    file: str
    after: str
    find: str
    replace: str = "if False:"


def on_post(file: str, after: str, test: str) -> Check:
    return Check(file, after, f"if not {test}:", f'if request.method != "POST" and not {test}:')


def granted_on_post(permission: str) -> Check:
    """For a permission that the admin asks for in more than one place."""
    asks = "request.user.has_perm("
    return Check(OPTIONS, f"def has_{permission}_permission", asks, f'request.method == "POST" or {asks}')


READS = {
    "nothing": Check(OPTIONS, "", "", ""),
    "list: permission": Check(OPTIONS, "def changelist_view", "if not self.has_view_or_change_permission(request):"),
    "list: row filter": Check(
        "contrib/admin/views/main.py", "", "model_admin.get_queryset(request)", "model._default_manager.all()"
    ),
    "record: permission": Check(
        OPTIONS, "def _changeform_view", "if not self.has_view_or_change_permission(request, obj):"
    ),
    "record: row filter": Check(OPTIONS, "def _changeform_view", LOOKUP, UNSCOPED),
    "history: permission": Check(
        OPTIONS, "def history_view", "if not self.has_view_or_change_permission(request, obj):"
    ),
    "history: row filter": Check(OPTIONS, "def history_view", "self.get_object(request, unquote(object_id))", UNSCOPED),
    "add form: permission": Check(OPTIONS, "def _changeform_view", "if not self.has_add_permission(request):"),
    "password form: permission": Check(
        USERS, "def user_change_password", "if not self.has_change_permission(request, user):"
    ),
    "autocomplete: row filter": Check(
        "contrib/admin/views/autocomplete.py",
        "",
        "self.model_admin.get_queryset(self.request)",
        "self.model_admin.model._default_manager.all()",
    ),
    "autocomplete: permission": Check("contrib/admin/views/autocomplete.py", "", "if not self.has_perm(request):"),
}
WRITES = {
    "nothing": READS["nothing"],
    "add": on_post(OPTIONS, "def _changeform_view", "self.has_add_permission(request)"),
    "change": granted_on_post("change"),
    "delete": granted_on_post("delete"),
    "password": on_post(USERS, "def user_change_password", "self.has_change_permission(request, user)"),
    "row filter": Check(
        OPTIONS, "def _changeform_view", LOOKUP, f'{UNSCOPED} if request.method == "POST" else {LOOKUP}'
    ),
}
PICKERS = """
RecordAdmin.autocomplete_fields = ("project",)
ProjectAdmin.autocomplete_fields = ("members",)
ProjectAdmin.search_fields = ("name",)
ProjectAdmin.ordering = ("name",)
"""


def prepare(folder: Path, writes: bool) -> Path:
    """The example with two pickers, the logins of root and the editor, and nothing declared."""
    shutil.copytree(Path(django.__file__).parent, folder / "weak" / "django")
    site = shutil.copytree(EXAMPLE, folder / "site", ignore=shutil.ignore_patterns("var"))
    with (site / "recordsite" / "admin.py").open("a", encoding="utf-8") as admin:
        admin.write(PICKERS)
    seed = (site / "seed.py").read_text(encoding="utf-8")
    (site / "seed.py").write_text(seed.replace('"view_delivery"', '"view_delivery", "view_project"'), encoding="utf-8")
    cast = site / "with_adapter" / "cast.toml"
    cast.write_text(cast.read_text(encoding="utf-8").replace("{hash:admin}", "!"), encoding="utf-8")
    path = site / ("with_adapter/featurecrawl.toml" if writes else "featurecrawl.toml")
    config = tomlkit.parse(path.read_text(encoding="utf-8")).unwrap()
    config["app"] = {key: config["app"][key] for key in ("url", "home")}
    config["server"].setdefault("env", {})["PYTHONPATH"] = str(folder / "weak")
    login = {"password_env": "CRAWL_PASSWORD"}
    config["personas"] = {
        "root": {"username": "root", "unrestricted": True, **login},
        "editor": {"username": "editor", **login},
    }
    config["limits"] = {"presses": 8, "steps": 1}
    config.pop("components", None)
    path.write_text(tomlkit.dumps(config), encoding="utf-8")
    return path


def main(kind: str, *words: str) -> None:
    writes, command = kind == "writes", [sys.executable, "-m", "FeatureCrawl"]
    env = {**os.environ, "CRAWL_PASSWORD": secrets.token_hex(8), "DJANGO_SETTINGS_MODULE": "recordsite.settings"}
    with tempfile.TemporaryDirectory() as scratch:
        config = prepare(folder := Path(scratch), writes)
        # With no adapter, only the password hasher loads the settings, and it opens no database.
        env |= {"PYTHONPATH": str(folder / "site"), "SITE_DATABASE_URL": "sqlite:///unused"}
        if writes:
            subprocess.run([*command, "db", "setup", "--config", config], env=env, check=True)
        for name, check in (WRITES if writes else READS).items():
            if words and not any(word in name for word in words):
                continue
            whole = (file := folder / "weak" / "django" / check.file).read_text(encoding="utf-8")
            at = whole.index(check.find, whole.index(check.after))
            file.write_text(whole[:at] + check.replace + whole[at + len(check.find) :], encoding="utf-8")
            options = ["--config", config, "--out", folder / "out", "--reach", "writes" if writes else "controls"]
            subprocess.run([*command, "run", "--no-journeys", *options], env=env, capture_output=True, check=False)
            file.write_text(whole, encoding="utf-8")
            report = json.loads((folder / "out" / "crawl_report.json").read_text(encoding="utf-8"))
            print(f"{name}: {report['verdict']} {report['coverage']}", flush=True)
            for line in [one["id"] for one in report["findings"]] or report["reasons"]:
                print(f"    {line}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
