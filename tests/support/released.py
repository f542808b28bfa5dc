"""What a release gave its users. Run with that release's Python, this writes it to `tests/released/`:

PYTHONPATH=tests path/to/its/.venv/bin/python -m support.released
"""

import importlib
import inspect
import json
import shutil
import tempfile
from pathlib import Path

import click
from FeatureCrawl.cli import main
from FeatureCrawl.config import Config
from robot.libdocpkg import LibraryDocumentation
from support.crawling import ROOT, run
from support.site import Site, table

RELEASED = ROOT / "tests/released"
CLASSES = {
    "FeatureCrawl.spread": ["Spread"],
    "FeatureCrawl.adapters": ["Adapter", "KnownRecord", "MenuEntry", "Minted", "Request"],
    "FeatureCrawl.adapters.django": ["DjangoAdapter"],
}
# Robot calls the listener's other methods only if it has them.
LISTENER = ["__init__", "start_suite", "start_test", "end_test", "close"]


def shop():
    """A site with a script error, a forbidden page that opens, one that is refused, and an unlabelled field."""
    site = Site(users=("admin", "member"))
    site.page("/orders", table(("/orders/17", "Order 17")))
    site.route("/orders/17", "<h1>Order 17</h1><p>Two lamps</p><input>")
    site.page("/totals", "<h1>Totals</h1><p>Forty lamps</p><script>throw Error('no sum')</script>")
    site.page("/users", "<h1>Users</h1><p>All the accounts</p>", users=["admin"])
    site.route("/payroll", "<h1>Payroll</h1><p>The salary of Ada</p><p>The salary of Grace</p>")
    site.link("/payroll", users=["admin"])
    return site


def interface():
    """Each thing that a user's files can name, with its arguments in order."""
    return {**_keywords(), **_classes(), **_commands("featurecrawl", main), **_config_keys()}


def _keywords():
    library = LibraryDocumentation("FeatureCrawl")
    return {
        f"keyword {keyword.name}": [
            f"{one.kind.lower()} {one.name}" + ("" if one.default_repr is None else f"={one.default_repr}")
            for one in keyword.args
            if one.name
        ]
        for keyword in (*library.inits, *library.keywords)
    }


def _classes():
    found = {}
    for module, names in {**CLASSES, "FeatureCrawl.listener": ["Listener"]}.items():
        for name in names:
            kind = getattr(importlib.import_module(module), name)
            for member, value in inspect.getmembers(kind):
                public = member in LISTENER if name == "Listener" else member == "__init__" or member[0] != "_"
                function = value.fget if isinstance(value, property) else value
                if public and inspect.isfunction(function) and function.__module__.startswith("FeatureCrawl"):
                    found[f"class {module}.{name}.{member}"] = _parameters(function)
    load_adapter = importlib.import_module("FeatureCrawl.adapters").load_adapter
    return found | {"function FeatureCrawl.adapters.load_adapter": _parameters(load_adapter)}


def _parameters(function):
    return [
        f"{one.kind.name.lower()} {one.name}" + ("" if one.default is one.empty else f"={one.default!r}")
        for one in inspect.signature(function).parameters.values()
    ]


def _commands(name, command):
    arguments = [one for one in command.params if isinstance(one, click.Argument)]
    found = {f"command {name}": [one.name + ("" if one.required else "=") for one in arguments]}
    for option in (one for one in command.params if isinstance(one, click.Option)):
        takes = [] if option.is_flag else ["values" if option.multiple else "value"]
        found |= {f"flag {name} {flag}": takes for flag in option.opts}
    if isinstance(command, click.Group):
        context = click.Context(command)
        for each in command.list_commands(context):
            found |= _commands(f"{name} {each}", command.get_command(context, each))
    return found


def _config_keys():
    schema = Config.model_json_schema()

    def keys(node, path):
        if "$ref" in node:
            node = schema["$defs"][node["$ref"].rpartition("/")[2]]
        for name, child in node.get("properties", {}).items():
            yield f"{path}{name}"
            yield from keys(child, f"{path}{name}.")
        for child in (*node.get("anyOf", ()), node.get("items")):
            yield from keys(child, path) if child else ()
        if isinstance(child := node.get("additionalProperties"), dict):
            yield from keys(child, f"{path}*.")

    return {f"config {key}": [] for key in keys(schema, "")}


def _write_project():
    """As a new user goes: `init`, a red run, `accept`, and `--update`."""
    with shop() as site, tempfile.TemporaryDirectory() as name:
        (project := Path(name, "project")).mkdir()
        crawl = ("featurecrawl", "run", "--concurrency", "1", "--out")
        assert run("featurecrawl", "init", site.url, cwd=project).code == 0
        red = run(*crawl, "../red", cwd=project, out=Path(name, "red"))
        assert run("featurecrawl", "accept", *red.ids, "--reason", "Old debt", "--out", red.out, cwd=project).code == 0
        assert run(*crawl, "../green", "--update", cwd=project).code == 0
        shutil.copytree(project, RELEASED / "project")
        for verdict in ("red", "green"):
            report = Path(name, verdict, "crawl_report.json").read_text(encoding="utf-8")
            (RELEASED / verdict).mkdir()
            (RELEASED / verdict / "crawl_report.json").write_text(report.replace(name, ""), encoding="utf-8")


if __name__ == "__main__":
    shutil.rmtree(RELEASED, ignore_errors=True)
    _write_project()
    lines = (f" {json.dumps(name)}: {json.dumps(arguments)}" for name, arguments in sorted(interface().items()))
    (RELEASED / "interface.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
