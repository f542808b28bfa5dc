*** Settings ***
Documentation    Logging in and out, for any application. Each has a session of its own.

Resource         ../../resources/featurecrawl/journeys.resource

Test Tags        journey


*** Test Cases ***
Login Form
    [Documentation]    A wrong password is refused, and the right one is accepted.
    [Tags]    login_form
    Start Session Journey    logged_in=False
    Wrong Password Should Be Refused
    Login Should Be Accepted

Logout Ends Session
    [Documentation]    The old cookie or token, replayed, is refused.
    [Tags]    logout_ends_session
    Start Session Journey    needs=login.logout
    ${copy}=    Copy Session
    ${works}=    Copied Session Works    ${copy}
    Skip If    not $works    A copy of a live session does not work, so its refusal would prove nothing.
    Log Out
    ${works}=    Copied Session Works    ${copy}
    Should Not Be True    $works    The old session still works after the logout.

Two Tabs Logout
    [Documentation]    Logging out in one tab ends the other's session.
    [Tags]    two_tabs_logout
    Start Session Journey    needs=login.logout
    ${first}=    Current Tab
    Expect Fault    http:401    api:*
    ${second}=    Open Second Tab
    ${logged_in}=    Is Logged In
    Skip If    not $logged_in    Each tab has a session of its own.
    Switch To Tab    ${first}
    Log Out
    Switch To Tab    ${second}
    User Should Be Logged Out    The second tab is still logged in.

Session Expiry Relogin
    [Documentation]    With the session gone, the user is sent to log in, and can carry on.
    [Tags]    session_expiry_relogin
    Start Session Journey
    Lose The Session
    ${page}=    Private Page Should Ask For Login
    Login Should Be Accepted
    Page Should Open    ${page}

Logout Clears Credentials
    [Documentation]    No token or typed password stays in the page or its storage.
    [Tags]    logout_clears_credentials
    Start Session Journey    needs=login.logout
    Log Out
    Page Should Hold No Credentials
