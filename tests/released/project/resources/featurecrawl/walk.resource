*** Settings ***
Documentation    What is done with each section. Add any Browser keyword, or one of your own: it acts on the live page.

Resource         libraries.resource


*** Keywords ***
Inspect Section
    [Documentation]    Opens a section as a list, and then its first record.
    [Arguments]    ${section}
    Open List Of    ${section}
    Check Page Health
    Check Tools
    Check Posture
    ${opened}=    Open First Record
    WHILE    $opened
        Inspect Record
        ${opened}=    Open Next Record
    END

Inspect Record
    [Documentation]    Checks the edit page that is open.
    Check Page Health
    Check Components
    Check Inspector
    Check Tools
    Check Posture
