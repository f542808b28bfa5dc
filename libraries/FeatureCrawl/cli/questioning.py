"""Putting questions of access to the user, and writing each answer into the config at once."""

from collections.abc import Collection, Iterator
from typing import Any

import click
import tomlkit

from FeatureCrawl.config import Config, load_config
from FeatureCrawl.config.base import read_text
from FeatureCrawl.model.entries import Finding, Run
from FeatureCrawl.reports.console import at_most, plain
from FeatureCrawl.reports.wording import clipped, who
from FeatureCrawl.verdict.accept import as_toml
from FeatureCrawl.verdict.files import write_files
from FeatureCrawl.verdict.measures import some
from FeatureCrawl.verdict.questions import Answer, Choice, answer_to, open_questions, url_of, why_unanswerable

_MOST_LINES = 5
_MOST_ON_A_LINE = 3


class Questioning:
    def __init__(self, run: Run, config: Config) -> None:
        self._run, self.config = run, config
        self.refused_any = False

    def about(self, route: str, personas: Collection[str]) -> list[Finding]:
        questions = open_questions(self._run, self.config).get(route, [])
        return [question for question in questions if not personas or question.persona in personas]

    def ask(self, questions: list[Finding]) -> bool:
        """Gives whether the user wants to go on."""
        if why := why_unanswerable(questions[0]):
            click.echo(plain(why))
            return True
        choices = {"y": "yes", "n": "no, it must be refused", "e": "ask for each user", "s": "skip", "q": "quit"}
        if len(questions) == 1:
            del choices["e"]
        names = " and ".join(who(question.persona) for question in questions)
        click.echo(", ".join(f"{letter}: {meaning}" for letter, meaning in choices.items()))
        said = click.prompt(plain(f"May {names} see this?"), type=click.Choice(list(choices), case_sensitive=False))
        if said == "e":
            route = questions[0].section
            return all(self.ask(still) for each in questions if (still := self.about(route, [each.persona])))
        if said in ("y", "n"):
            self.write(questions, "allowed" if said == "y" else "refused")
        return bool(said != "q")

    def write(self, questions: list[Finding], choice: Choice) -> None:
        answers = [answer_to(question, choice, self._run, self.config) for question in questions]
        # What anyone may see needs no entry for each user.
        answers = [answer for answer in answers if answer.key[0] == "app"] or answers
        path = self.config.path
        document = tomlkit.parse(read_text(path))
        for answer in answers:
            _append(document, answer)
            click.echo(plain(f'Added "{answer.value}" to {".".join(answer.key)}.'))
            if answer.also_covers:
                click.echo(plain(f"That also allows {some(list(answer.also_covers))}."))
        write_files(path.parent, {path.name: tomlkit.dumps(document)})
        self.config = load_config(path)
        self.refused_any |= choice == "refused"


def evidence(questions: list[Finding]) -> Iterator[str]:
    yield questions[0].section
    for question in questions:
        yield f"  As {who(question.persona)}: {clipped(question.detail)}"
        yield f"    address: {url_of(question)}"
        if question.proof and question.proof.passage:
            yield f"    they got: {clipped(question.proof.passage)}"
        if question.proof and question.proof.owner:
            yield f"    offered to: {who(question.proof.owner)}"
        for line in at_most(question.evidence.splitlines(), _MOST_LINES):
            yield f"    {clipped(line)}"


def _append(document: tomlkit.TOMLDocument, answer: Answer) -> None:
    table: Any = document
    for name in answer.key[:-1]:
        if name not in table:
            table[name] = tomlkit.inline_table() if isinstance(table, tomlkit.items.InlineTable) else tomlkit.table()
        table = table[name]
    if answer.key[-1] not in table:
        table[answer.key[-1]] = tomlkit.array()
    values = table[answer.key[-1]]
    if answer.value not in values:
        values.append(as_toml(answer.value))
    if len(values) > _MOST_ON_A_LINE:
        values.multiline(True)
