"""Probes a second: 500 and 5,000 routes below a record, tried by five peers and the visitor, and refused."""

import tempfile
from pathlib import Path

from robot.api import ExecutionResult
from support.crawling import crawl, write_config
from support.site import Site, as_json, table

USERS = [f"user{number}" for number in range(5)]


def main(routes: int) -> None:
    with Site(["root", *USERS]) as site, tempfile.TemporaryDirectory() as scratch:
        site.page(
            "/jobs", lambda asked: table(*((f"/jobs/{n}", f"Job {n}") for n in (1, 2)[: 1 + (asked.user == "root")]))
        )
        for job, users in ((1, None), (2, ["root"])):
            site.route(f"/jobs/{job}", f"<pre>Notes on job {job}</pre>", users)
            for route in range(routes):
                site.route(f"/jobs/{job}/part{route}", as_json([f"Part {route} of job {job}"]), users)
        config = write_config(folder := Path(scratch), site, walk={"routes": ["routes.txt"]})
        (folder / "routes.txt").write_text("".join(f"/jobs/{{id}}/part{route}\n" for route in range(routes)))
        done = crawl(config, only_tag="oracle")
        tests = ExecutionResult(done.out / "output.xml").suite.all_tests
        seconds = sum(test.elapsed_time.total_seconds() for test in tests if test.name.endswith("every address"))
        sent = sum("/part" in asked.path and asked.user != "root" for asked in site.log)
        print(f"{routes} routes: exit {done.code}, {done.report['coverage']['probes']}")
        print(f"{sent} probes in {seconds:.1f} s with their controls: {sent / seconds:.0f} a second")


if __name__ == "__main__":
    main(500)
    main(5000)
