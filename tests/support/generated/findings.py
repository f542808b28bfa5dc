"""The findings on a generated application: of the planner and the judge alone, or of the whole product."""

from typing import NamedTuple

from support.crawling import crawl, write_config
from support.generated.application import Served
from support.generated.pages import READS
from support.generated.without_browser import faults_in, results_of_generated


class Said(NamedTuple):
    text: str
    is_a_question: bool


def without_a_browser(application):
    return [
        Said(f"{result.persona} {result.name.section} {fault.check} {fault.detail}", fault.check == "undecided")
        for result, fault in faults_in(results_of_generated(application))
    ]


def of_a_whole_run(application, folder):
    with Served(application) as site:
        crawled = crawl(write_config(folder, site, walk={"reach": "controls", "reads": READS}), "--no-journeys")
    findings = crawled.report["findings"]
    assert crawled.code == bool(findings), crawled.said
    return [Said(f"{finding['id']} {finding['detail']}", finding["check"] == "undecided") for finding in findings]
