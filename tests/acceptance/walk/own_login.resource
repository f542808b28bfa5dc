*** Settings ***
Documentation    A login and a step after it, as a user writes them.

Resource         featurecrawl/libraries.resource


*** Keywords ***
Log In Oddly
    [Documentation]    Fills in a form that has terms to accept.
    [Arguments]    ${persona}    ${username}    ${password}
    Log    Logging ${persona} in.
    Fill Text    id=a    ${username}
    Fill Secret    id=b    $password
    Check Checkbox    id=terms
    Click    id=go

Accept The Notice
    [Documentation]    Clears the notice on the home page.
    [Arguments]    ${persona}
    Log    Clearing the notice for ${persona}.
    Click    id=read
