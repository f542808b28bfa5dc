*** Settings ***
Documentation    What is tried, by direct address, in each section that a persona may see only in part or not at all.

Resource         libraries.resource


*** Keywords ***
Probe Section
    [Documentation]    Tries the section, its records of other projects, and the API behind whatever was refused.
    [Arguments]    ${section}
    Probe Forbidden Pages    ${section}
    Probe Foreign Records    ${section}
    Check Project Filter    ${section}
    Replay API Reads    ${section}
