*** Settings ***
Documentation    Opens everything in each persona's menu. One test is added for each persona and section.

Resource         ../../resources/featurecrawl/walk.resource


*** Test Cases ***
Read The Menus
    [Documentation]    Logs each persona in, and plans its walk.
    [Tags]    walk    plan
    Plan The Walk    Inspect Section
