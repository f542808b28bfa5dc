*** Settings ***
Documentation    The listener sets this test's status from the run record and the ratchet.

Library          FeatureCrawl


*** Test Cases ***
Verdict
    [Documentation]    Passes only if the run is green.
    [Tags]    verdict
    Await The Verdict
