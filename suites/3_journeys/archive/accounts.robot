*** Comments ***
# robocop: off=too-many-calls-in-test-case


*** Settings ***
Documentation    Grants, passwords and preferences.

Resource         ../../../resources/archive.resource

Test Tags        journey


*** Test Cases ***
Admin Grant Propagates
    [Documentation]    A grant, and then its revocation, shows on the editor's very next request.
    [Tags]    admin_grant_propagates
    Start Journey    editor    writes=True    form_login=True
    ${editor}=    Current Tab
    API Should Answer    /api/section?section=donors    403
    Bring In Persona    admin    form_login=True
    ${admin}=    Current Tab
    Open Section    permissions
    Set Grant    Editors    Donors    Read only
    Switch To Tab    ${editor}
    API Should Answer    /api/section?section=donors    200
    Reload And Settle
    Get Element Count    nav >> text="Donors"    ==    1
    Switch To Tab    ${admin}
    Set Grant    Editors    Donors    No access
    Switch To Tab    ${editor}
    API Should Answer    /api/section?section=donors    403

Change Own Password
    [Documentation]    After a change the old password is refused, and the new one is accepted.
    [Tags]    change_own_password
    Start Journey    editor    writes=True    form_login=True
    ${old}=    Persona Password
    ${new}=    New Password
    Open Section    account
    Type Secret    input[name=current]    $old
    Type Secret    input[name=new]    $new
    Click And Settle    id=change-password
    Get Text    id=outcome    ==    Your password is changed.
    Log Out
    Expect Fault    api:bad_login
    ${accepted}=    Log In By Form    password=${old}
    Should Not Be True    $accepted    The old password still logs in.
    ${accepted}=    Log In By Form    password=${new}
    Should Be True    $accepted    The new password does not log in.

Theme Persists
    [Documentation]    The chosen theme is stored, and a new session starts with it.
    [Tags]    theme_persists
    Start Journey    editor    writes=True
    Open Section    account
    Select Options By    id=theme    label    Dark
    Database Value Should Be    dark    SELECT theme FROM users WHERE id = :id    id=${EDITOR_ID}
    Bring In Persona    editor
    Get Style    html    color-scheme    ==    dark
