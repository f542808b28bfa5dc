"""The steps of a test in log.html: the one that found a fault is red, and each names its page."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from FeatureCrawl.model.text import visible
from FeatureCrawl.robot.internals import continuable_failure

_SECTION = "${section}"


@dataclass
class LogSteps:
    """`test` is the running test's result. `work` is its name if the listener added it, and `page` its open page."""

    test: Any = None
    work: str = ""
    page: str = ""
    _failures: set[str] = field(default_factory=set)

    def fail(self, message: str, value: object) -> None:
        """Fail this step and go on. A failed setup would leave the whole test out, so a step there stays green."""
        if self.test is not None and self.test.body:
            self._failures.add(_first_line(message))
            raise continuable_failure(message.strip(), value)

    def name_the_page(self, step: Any) -> None:
        """The work's argument is a number, since Robot would evaluate a name from the application."""
        if self.work and step.type == "KEYWORD":
            if step.parent is self.test:
                step.args = (self.work,)
            elif step.owner == "FeatureCrawl" and not step.args and self.page:
                step.args = (visible(self.page),)
            else:
                step.args = tuple(self.work if each == _SECTION else each for each in step.args)

    def end_test(self) -> None:
        """Give the test the status that it would have without the findings. Those are weighed apart."""
        test, self.test, self.work = self.test, None, ""
        if self._failures and test.failed:
            others = [message for message in _causes(test) if _first_line(message) not in self._failures]
            test.status, test.message = "FAIL" if others else "PASS", "\n".join(others)


def _first_line(message: str) -> str:
    """Robot cuts the middle out of a long message."""
    return message.strip().partition("\n")[0]


def _causes(item: Any) -> Iterator[str]:
    """The messages of the innermost steps that failed."""
    fixtures = [getattr(item, name) for name in ("setup", "teardown") if getattr(item, f"has_{name}", False)]
    failed = [step for step in (*item.body, *fixtures) if getattr(step, "failed", False)]
    # After its last round a WHILE holds one more, which never ran and yet has the status FAIL.
    failed = [step for step in failed if step.type != "ITERATION" or step.body]
    if not failed:
        yield item.message
    for step in failed:
        yield from _causes(step)
