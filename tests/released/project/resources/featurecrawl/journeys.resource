*** Settings ***
Documentation    Steps for journeys. Importing this file also gives all of Browser's and FeatureCrawl's keywords.

Resource         libraries.resource


*** Keywords ***
Start Session Journey
    [Documentation]    Logs in by the form. The journey runs alone, as a logout may end a user's other sessions.
    [Arguments]    &{settings}
    Start Journey    form_login=True    alone=True    &{settings}

Login Should Be Accepted
    [Documentation]    Logs in with the persona's own password.
    ${accepted}=    Log In By Form
    Should Be True    $accepted    The right password is refused.

Wrong Password Should Be Refused
    [Documentation]    Tries one wrong password, and no more, so that no account is locked.
    ${wrong}=    New Password
    ${accepted}=    Log In By Form    password=${wrong}
    Should Not Be True    $accepted    A wrong password is accepted.

User Should Be Logged Out
    [Documentation]    Opens the home page, and fails with this message if it still shows a logged-in user.
    [Arguments]    ${message}
    ${logged_in}=    Is Logged In
    Should Not Be True    $logged_in    ${message}
