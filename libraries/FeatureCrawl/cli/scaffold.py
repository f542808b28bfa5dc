"""The files that `featurecrawl init` writes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import urlsplit

import tomlkit

from FeatureCrawl.cli.first_look import FirstLook
from FeatureCrawl.config import FILE_NAME
from FeatureCrawl.config.json_schema import SHIPPED
from FeatureCrawl.config.schema import Limits
from FeatureCrawl.model import __version__
from FeatureCrawl.model.errors import CrawlError, quoted
from FeatureCrawl.runner.packaged_files import generic_files

_TEMPLATES = Path(__file__).with_name("templates")
_SPARE_MINUTES = 15
_EXPECTED = '# What changes when someone only logs in or looks.\n# expected_changes = ["sessions"]\n'


PASSWORD_VARIABLE = "CRAWL_PASSWORD"


@dataclass(frozen=True)
class User:
    """`variable` holds the password."""

    persona: str
    username: str
    variable: str = PASSWORD_VARIABLE


def project_files(
    look: FirstLook, users: Sequence[User], trusted: bool, stage: Mapping[str, Any], reach: str
) -> dict[str, str]:
    """Each file's text, by its path in the project. The first user has the widest rights. A `stage` is for writes."""
    users = users or (User("admin", "admin"), User("member", "member"))
    widest, *others = (
        f'[personas.{one.persona}]\nusername = {quoted([one.username])}\npassword_env = "{one.variable}"'
        for one in users
    )
    variables = dict.fromkeys(one.variable for one in users)
    values = {
        "schema": SHIPPED.name,
        "version": __version__,
        "url": quoted([look.url]),
        "home": quoted([look.home]),
        "trusted": f"{'' if trusted else '# '}trusted_hosts = [{quoted([urlsplit(look.url).hostname or ''])}]",
        "reach": f'reach = "{reach}"' if reach else '# reach = "controls"',
        "stage": f"\n{tomlkit.dumps(stage)}{_EXPECTED}" if stage else "",
        "spare": _SPARE_MINUTES,
        "timeout": math.ceil(Limits().minutes) + _SPARE_MINUTES,
        "widest": widest,
        "others": "\n\n".join(others),
        "secrets": "\n          ".join(f"{name}: ${{{{ secrets.{name} }}}}" for name in variables),
        "login": f"url = {quoted([look.login])}" if look.login else f'# {look.remark}\n# url = "/login"',
    }
    templates = {
        FILE_NAME: "config.toml",
        ".gitignore": "gitignore.txt",
        "engineering/known_findings.toml": "known_findings.toml",
        "engineering/tools.toml": "tools.toml",
        ".github/workflows/featurecrawl.yml": "workflow.yml",
    }
    texts = {name: Template(_text(_TEMPLATES / source)).substitute(values) for name, source in templates.items()}
    texts |= {name: _text(source) for name, source in {SHIPPED.name: SHIPPED, **generic_files()}.items()}
    tags = "".join(f"    persona:{one.persona}" for one in users)
    tagged = f"# A persona's tag here lets 'robot --include persona:NAME' find a test.\n    [Tags]    verdict{tags}"
    texts["suites/9_verdict.robot"] = texts["suites/9_verdict.robot"].replace("[Tags]    verdict", tagged)
    return texts


def write_new(path: Path, text: str) -> bool:
    """Write a file, unless something is there."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() or path.is_symlink():
            return False
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise CrawlError(
            f"Cannot write {path} ({error.strerror}): run init in a folder that you can write to."
        ) from None
    return True


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8")
