"""A step that fails on a finding does not count as its test's own failure."""

import io

from FeatureCrawl.robot.log_steps import LogSteps
from robot.running import TestSuite as Suite

SUITE = """*** Test Cases ***
On A Record
    VAR    ${opened}    ${True}
    WHILE    $opened
        Run Keyword And Continue On Failure    Fail    The finding
        VAR    ${opened}    ${False}
    END
"""


def test_a_finding_inside_a_loop_explains_the_failure():
    class Listener:
        def end_test(self, _, result):
            LogSteps(result, _failures={"The finding"}).end_test()

    result = Suite.from_string(SUITE).run(output=None, listener=Listener(), stdout=io.StringIO())
    assert result.suite.tests[0].status == "PASS"
