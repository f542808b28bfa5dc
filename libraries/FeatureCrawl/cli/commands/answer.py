"""`featurecrawl answer`."""

from pathlib import Path

import click

from FeatureCrawl.cli.last_run import ended_run, out_option, output_folder
from FeatureCrawl.cli.options import config_from, config_option
from FeatureCrawl.cli.questioning import Questioning, evidence
from FeatureCrawl.model.entries import Finding
from FeatureCrawl.model.errors import CrawlError, suggest
from FeatureCrawl.reports.console import plain
from FeatureCrawl.verdict.measures import counted
from FeatureCrawl.verdict.questions import open_questions


@click.command()
@click.argument("routes", metavar="[ROUTE...]", nargs=-1)
@click.option("--allowed", is_flag=True, help="These routes are theirs to see.")
@click.option("--refused", is_flag=True, help="These routes must be refused.")
@click.option("--persona", "personas", metavar="A,B", multiple=True, help="Only the questions about these personas.")
@click.option("--list", "only_list", is_flag=True, help="Show the open questions, and ask nothing.")
@out_option
@config_option
def command(
    routes: tuple[str, ...],
    allowed: bool,
    refused: bool,
    personas: tuple[str, ...],
    only_list: bool,
    out: Path | None,
    config_path: Path | None,
) -> None:
    """Answer the last run's questions of access, a route at a time. The answers go into the config.

    It asks, unless the routes are named with --allowed or --refused.
    """
    if allowed + refused + only_list > 1:
        raise CrawlError("--allowed, --refused and --list contradict each other: give one.")
    if (allowed or refused) and not routes:
        raise CrawlError("Name the routes that this answer is for: 'featurecrawl answer --list' shows them.")
    config = config_from(config_path)
    run = ended_run(output_folder(out, config))
    names = {name.strip() for given in personas for name in given.split(",")}
    _refuse_unknown(routes, names, [finding for finding in run.findings if finding.question])
    questioning = Questioning(run, config)
    wanted = [route for route in open_questions(run, config) if not routes or {route, plain(route)} & set(routes)]
    for route in wanted:
        # An earlier answer may have settled it.
        if not (questions := questioning.about(route, names)):
            continue
        if allowed or refused:
            questioning.write(questions, "allowed" if allowed else "refused")
            continue
        click.echo("\n".join(map(plain, ["", *evidence(questions)])))
        if not only_list and not questioning.ask(questions):
            break
    left = len(open_questions(run, questioning.config))
    click.echo(f"Still open: {counted(left, 'route')}." if left else "No question is open.")
    if questioning.refused_any:
        click.echo("What must be refused is a finding in the next run, until the application refuses it.")


def _refuse_unknown(routes: tuple[str, ...], personas: set[str], questions: list[Finding]) -> None:
    asked = {
        "route": (set(routes), {name for each in questions for name in (each.section, plain(each.section))}),
        "persona": (personas, {each.persona for each in questions}),
    }
    for what, (given, known) in asked.items():
        if unknown := sorted(given - known):
            raise CrawlError(
                plain(f"The run has no question about the {what} '{unknown[0]}'; {suggest(unknown[0], known)}")
            )
