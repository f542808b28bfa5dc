*** Settings ***
Documentation    Tries what each persona must not reach. One test is added for each persona and section.

Resource         ../../resources/featurecrawl/oracle.resource


*** Test Cases ***
Compare The Personas
    [Documentation]    Plans the probes from the menus, the grants and the saved refusals.
    [Tags]    oracle    plan
    Plan The Oracle    Probe Section
