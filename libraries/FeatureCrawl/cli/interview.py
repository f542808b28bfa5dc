"""`featurecrawl init` on a terminal: ask for the users, log in as each, and put what was learned in the config."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

import click
import tomlkit

from FeatureCrawl.cli.diagnosis import decisions
from FeatureCrawl.cli.examination import MOST_SECTIONS, examination, troubles
from FeatureCrawl.cli.scaffold import PASSWORD_VARIABLE, User
from FeatureCrawl.cli.suggestions import Suggestion, blocked_rules, ignore_rules, suggestions
from FeatureCrawl.config import Options, load_config
from FeatureCrawl.model.entries import Run
from FeatureCrawl.model.redaction import secret_from_env
from FeatureCrawl.reports.console import plain
from FeatureCrawl.verdict.files import write_files
from FeatureCrawl.verdict.measures import counted


def ask_for_users() -> list[User]:
    """Their passwords go into this process's environment, and into no file."""
    users: list[User] = []
    variables: dict[str, str] = {}
    question = "Username of the user with the widest rights"
    while username := click.prompt(question, default="" if users else None, show_default=False).strip():
        if any(username.casefold() == user.username.casefold() for user in users):
            click.echo("That user is named already.")
            continue
        name = _persona_name(username, users)
        usual = os.environ.get(PASSWORD_VARIABLE) or None
        hint = f" (Enter for that in {PASSWORD_VARIABLE})" if usual else ""
        password = click.prompt(f"Password{hint}", default=usual, hide_input=True, show_default=False)
        variable = variables.setdefault(password, f"{PASSWORD_VARIABLE}_{name.upper()}" if users else PASSWORD_VARIABLE)
        os.environ[variable] = password
        users.append(User(name, username, variable))
        question = "Username of a user with fewer rights (Enter if there is no other)"
    return users


def named_users(usernames: Iterable[str]) -> list[User]:
    """They share the password in CRAWL_PASSWORD."""
    users: list[User] = []
    for username in dict.fromkeys(usernames):
        secret_from_env(PASSWORD_VARIABLE, "the users' password")
        users.append(User(_persona_name(username, users), username))
    return users


def _persona_name(username: str, others: list[User]) -> str:
    name = re.sub(r"[^a-z0-9]+", "_", username.partition("@")[0].lower()).strip("_") or "user"
    while name in ("stage", "anonymous", *(user.persona for user in others)):
        name += "_2"
    return name


def examine_and_mend(path: Path, asks: bool) -> Run:
    """A page that gets its data shows more, so the examination is repeated after the user lets requests pass."""
    while True:
        click.echo("Logging in, and opening each user's menu…")
        run = examination(config := load_config(path), Options(max=MOST_SECTIONS))
        found = list(suggestions(config, run))
        allowed = asks and _may_pass([rule for rule in blocked_rules(run) if rule not in config.walk.reads], run)
        _write(path, [one for one in found if one.safe or (allowed and one.key == "reads")])
        if not allowed:
            break
    doubtful = [line for one in found if not one.safe for line in ("", f"In [{one.table}]:", *one.lines())]
    open_points = [*decisions(config, run), *troubles(run)]
    if notes := [*open_points, *doubtful, *ignore_rules(run)]:
        comments = "".join(f"# {plain(line.removeprefix('# '))}".rstrip() + "\n" for line in notes)
        text = f"{path.read_text(encoding='utf-8')}\n# Left for you to decide:\n{comments}"
        write_files(path.parent, {path.name: text})
    for line in (*(f"{one.persona}: {counted(one.entries, 'section')}" for one in run.examined), *open_points):
        click.echo(plain(line))
    if notes:
        click.echo(f"What is left to decide is in comments at the end of {path}.")
    return run


def _may_pass(rules: list[str], run: Run) -> bool:
    """Ask only if a page needs them. Only the user can know that a request changes nothing."""
    needed = any("undrawn" in each.reason for each in run.skipped) or any(seen.stopped for seen in run.examined)
    if not (rules and needed):
        return False
    click.echo("\n".join(["Pages sent these requests, which the write guard stopped:", *map(plain, rules)]))
    return click.confirm("Do all of them only read?")


def _write(path: Path, chosen: list[Suggestion]) -> None:
    """Each takes the place of its key's example in the config that `init` has just written."""
    lines = path.read_text(encoding="utf-8").split("\n")
    for one in chosen:
        place = next(at for at, line in enumerate(lines) if line.removeprefix("# ").startswith(f"{one.key} = "))
        lines[place] = tomlkit.dumps({one.key: one.value}).rstrip()
        click.echo(f"Set {one.table}.{one.key}. {one.why if one.safe else ''}".rstrip())
    write_files(path.parent, {path.name: "\n".join(lines)})
