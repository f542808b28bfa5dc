"""The files that `featurecrawl init` writes."""

from pathlib import Path
from string import Template
from urllib.parse import urlsplit

from FeatureCrawl.cli.first_look import FirstLook
from FeatureCrawl.config import FILE_NAME
from FeatureCrawl.config.json_schema import SHIPPED
from FeatureCrawl.model import __version__
from FeatureCrawl.model.errors import CrawlError, quoted
from FeatureCrawl.runner.packaged_files import generic_files

_TEMPLATES = Path(__file__).with_name("templates")


def project_files(look: FirstLook) -> dict[str, str]:
    """Each file's text, by its path in the project."""
    values = {
        "schema": SHIPPED.name,
        "version": __version__,
        "url": quoted([look.url]),
        "home": quoted([look.home]),
        "host": quoted([urlsplit(look.url).hostname or ""]),
        "login": f"url = {quoted([look.login])}" if look.login else f'# {look.remark}\n# url = "/login"',
    }
    templates = {
        FILE_NAME: "config.toml",
        "engineering/known_findings.toml": "known_findings.toml",
        "engineering/tools.toml": "tools.toml",
        ".github/workflows/featurecrawl.yml": "workflow.yml",
    }
    texts = {name: Template(_text(_TEMPLATES / source)).substitute(values) for name, source in templates.items()}
    return texts | {name: _text(source) for name, source in {SHIPPED.name: SHIPPED, **generic_files()}.items()}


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
