*** Comments ***
# robocop: off=too-many-calls-in-test-case


*** Settings ***
Documentation    Changing a record's fields.

Resource         ../../../resources/archive.resource

Test Tags        journey


*** Test Cases ***
Edit Save Reload
    [Documentation]    A typed value is saved on leaving the field, and survives a reload.
    [Tags]    edit_save_reload
    Start Journey    editor    writes=True
    Open Letter    ${OWN_LETTER}
    Edit Field    sender    Zoë <Ashby> & Sons
    Stored Field Should Be    ${OWN_LETTER}    sender    Zoë <Ashby> & Sons
    Reload And Settle
    Field Should Show    sender    Zoë <Ashby> & Sons

Readonly Save Refused
    [Documentation]    The server refuses a save to a read-only field, and takes the same save to an editable one.
    [Tags]    readonly_save_refused
    Start Journey    editor    writes=True
    Open Letter    ${OWN_LETTER}
    Save By API    ${OWN_LETTER}    sender    ${OWN_SENDER}    Allowed
    Stored Field Should Be    ${OWN_LETTER}    sender    Allowed
    ${answer}=    Save By API    ${OWN_LETTER}    shelfmark    MS 1    Not allowed
    Stored Field Should Be    ${OWN_LETTER}    shelfmark    MS 1
    Should Be Equal    ${answer}[json][error][code]    forbidden

Unsaved Changes Warning
    [Documentation]    Leaving a clean page is not guarded. Leaving with unsaved text is.
    [Tags]    unsaved_changes_warning
    Start Journey    editor    writes=True
    Open Letter    ${OWN_LETTER}
    Click    id=field-sender
    Try To Leave The Page
    No Dialog Should Have Appeared
    Get Text    h1    ==    Overview
    Open Letter    ${OWN_LETTER}
    Type In Field    sender    Half a thought
    Expect Dialog    accept=False
    Try To Leave The Page
    Dialog Should Have Appeared    kind=beforeunload
    Press And Settle    Tab
    Stored Field Should Be    ${OWN_LETTER}    sender    Half a thought

Restore Component Value
    [Documentation]    An earlier value comes back from the history.
    [Tags]    restore_component_value
    Start Journey    editor    writes=True
    Open Letter    ${OWN_LETTER}
    Edit Field    sender    A mistake
    Stored Field Should Be    ${OWN_LETTER}    sender    A mistake
    Open Panel    history
    Click And Settle    [data-panel=history] >> text="Restore"
    Stored Field Should Be    ${OWN_LETTER}    sender    ${OWN_SENDER}
    Field Should Show    sender    ${OWN_SENDER}

Concurrent Edit
    [Documentation]    A save from a page that is out of date does not overwrite another user's work.
    [Tags]    concurrent_edit
    Start Journey    editor    writes=True
    Open Letter    ${OWN_LETTER}
    ${editor}=    Current Tab
    Bring In Persona    admin
    Open Letter    ${OWN_LETTER}
    Edit Field    sender    First to save
    Switch To Tab    ${editor}
    Expect Fault    api:conflict
    Edit Field    sender    Second to save
    Stored Field Should Be    ${OWN_LETTER}    sender    First to save
    Get Text    .error-panel    contains    Someone else changed this field

Activity And Tm Attribution
    [Documentation]    The activity log and the history name the user who made the change.
    [Tags]    activity_and_tm_attribution
    Start Journey    editor    writes=True
    Open Letter    ${OWN_LETTER}
    Edit Field    sender    Signed work
    Row Count Should Be    1    history    record_id=${OWN_LETTER}    user_id=${EDITOR_ID}    new_value=Signed work
    Row Count Should Be    1    activity    record_id=${OWN_LETTER}    user_id=${EDITOR_ID}    action=saved
    Bring In Persona    admin
    Open Letter    ${OWN_LETTER}
    Open Panel    history
    Get Text    [data-panel=history] li strong    ==    editor
    Open Section    activity
    Get Text    .activity tbody tr:first-child td:nth-child(2)    ==    editor

Keyboard Only Navigation
    [Documentation]    A user with no mouse gets from the menu to a record, and changes it.
    [Tags]    keyboard_only_navigation
    Start Journey    editor    writes=True
    Tab To    nav a[href="/s/letters"]
    Press And Settle    Enter
    Tab To    .skip
    Press And Settle    Enter
    Tab To    .records a[href$="/${OWN_LETTER}"]
    Press And Settle    Enter
    Tab To    .skip
    Press And Settle    Enter
    Tab To    input[name=sender]
    Keyboard Input    type    No mouse
    Press And Settle    Tab
    Stored Field Should Be    ${OWN_LETTER}    sender    No mouse

Link Related Record
    [Documentation]    A record chosen in the picker is stored, and is shown by its title after a reload.
    [Tags]    link_related_record    pending
    Journey Is Pending    The walk opens the picker and searches it for canaries, but nothing chooses from it.
