*** Settings ***
Documentation    The demo archive in a tester's words: its cast, and what a user does on its pages.

Library          OperatingSystem
Resource         featurecrawl/journeys.resource


*** Variables ***
${EDITOR_ID}        ${9000002}
${OWN_PROJECT}      ${9000001}
${OTHER_PROJECT}    ${9000002}
${OWN_LETTER}       ${9000001}
${OTHER_LETTER}     ${9000002}
${OWN_TITLE}        Lighthouse keeper's complaint
${OTHER_TITLE}      Embargoed harbour treaty
${OWN_SENDER}       Keeper of the north light


*** Keywords ***
Open Section
    [Documentation]    Opens a section by its name, such as `letters`.
    [Arguments]    ${section}
    Visit    /s/${section}

Open Letter
    [Documentation]    Opens a letter's edit page by its id.
    [Arguments]    ${letter}
    Visit    /s/letters/${letter}

Click And Settle
    [Documentation]    Clicks, and waits for all that the click set off.
    [Arguments]    ${selector}
    Click    ${selector}
    Wait Until Settled

Press And Settle
    [Documentation]    Presses a key, and waits for all that the key set off.
    [Arguments]    ${key}
    Keyboard Key    press    ${key}
    Wait Until Settled

Type In Field
    [Documentation]    Replaces a field's text key by key, and stays in the field, so nothing is saved yet.
    [Arguments]    ${field}    ${text}
    Click    id=field-${field}
    Type Text    id=field-${field}    ${text}

Edit Field
    [Documentation]    Types in a field and leaves it, which saves it.
    [Arguments]    ${field}    ${text}
    Type In Field    ${field}    ${text}
    Press And Settle    Tab

Field Should Show
    [Documentation]    Checks the text in a field on the page.
    [Arguments]    ${field}    ${text}
    Get Property    id=field-${field}    value    ==    ${text}

Stored Field Should Be
    [Documentation]    Checks a record's field in the database.
    [Arguments]    ${record}    ${field}    ${text}
    Database Value Should Be    ${text}    SELECT value FROM cells WHERE record_id = :id AND field = :field
    ...    id=${record}    field=${field}

Record Titled
    [Documentation]    Gives the id of the one record that has this title.
    [Arguments]    ${title}
    Row Count Should Be    1    cells    field=title    value=${title}
    ${rows}=    Query Database
    ...    SELECT record_id FROM cells WHERE field = 'title' AND value = :title
    ...    title=${title}
    RETURN    ${rows}[0][record_id]

Create Accession
    [Documentation]    Creates a record in the section Accessions, and gives its id.
    [Arguments]    ${title}
    Open Section    accessions
    Type Text    id=new-title    ${title}
    Click And Settle    id=create
    ${record}=    Record Titled    ${title}
    RETURN    ${record}

Delete Open Record
    [Documentation]    Deletes the record on the page, and confirms it.
    Expect Dialog    accept=True
    Click And Settle    id=delete
    Dialog Should Have Appeared    kind=confirm

Attach File
    [Documentation]    Scrolls to the field Scans, which is drawn only then, and attaches a file.
    [Arguments]    ${path}
    Scroll To Element    [data-name=scans]
    Upload File By Selector    id=field-scans    ${path}
    Get Text    [data-name=scans] [role=status]    ==    Saved

Download Should Equal File
    [Documentation]    Compares a download with a file, byte for byte.
    [Arguments]    ${download}    ${path}
    ${original}=    Get Binary File    ${path}
    Should Be Equal    ${download}[bytes]    ${original}    The download differs from the file.    values=False

Open Panel
    [Documentation]    Unfolds one of the inspector's panels.
    [Arguments]    ${panel}
    Click And Settle    [data-panel=${panel}] summary

Open Tool
    [Documentation]    Opens a tool by its button.
    [Arguments]    ${tool}
    Click And Settle    [data-tool=${tool}]

Search For
    [Documentation]    Searches the list on the page.
    [Arguments]    ${text}
    Type Text    id=search    ${text}
    Press And Settle    Enter

Listed Titles
    [Documentation]    Gives the titles in the list on the page, in their order.
    ${titles}=    Texts Of    .records tbody a
    RETURN    ${titles}

Texts Of
    [Documentation]    Gives the text of each element that matches.
    [Arguments]    ${selector}
    ${texts}=    Evaluate JavaScript    ${selector}    (all) => all.map((one) => one.textContent)    all_elements=True
    RETURN    ${texts}

List Should Hold Stored Letters
    [Documentation]    Compares the list on the page with the editor's letters in the database, after more SQL.
    [Arguments]    ${more_sql}
    VAR    ${sql}=
    ...    SELECT t.value AS title FROM records r
    ...    JOIN cells t ON t.record_id = r.id AND t.field = 'title'
    ...    JOIN cells s ON s.record_id = r.id AND s.field = 'status'
    ...    WHERE r.section = 'letters' AND r.deleted = 0 AND (r.project_id IS NULL OR r.project_id = :project)
    ...    ${more_sql}
    ${rows}=    Query Database    ${sql}    project=${OWN_PROJECT}
    Should Not Be Empty    ${rows}    The database holds no such letters, so the list proves nothing.
    ${stored}=    Evaluate    [row["title"] for row in $rows]
    ${listed}=    Listed Titles
    Should Be Equal    ${listed}    ${stored}    The list differs from the database

Save By API
    [Documentation]    Sends a save as the page would, whatever the page allows, and gives the answer.
    [Arguments]    ${record}    ${field}    ${previous}    ${text}
    VAR    &{save}=    record=${record}    field=${field}    previous=${previous}    value=${text}
    ${answer}=    Call API    POST    /api/save    json=${save}
    RETURN    ${answer}

API Should Answer
    [Documentation]    Reads an address as the current persona, and checks the status.
    [Arguments]    ${address}    ${status}
    ${answer}=    Call API    GET    ${address}
    Should Be Equal As Integers    ${answer}[status]    ${status}    Wrong status from ${address}

Try To Leave The Page
    [Documentation]    Goes to the home page as the address bar does, without taking the focus out of a field.
    Evaluate JavaScript    ${None}    () => { location.assign("/") }
    Wait Until Settled

Set Grant
    [Documentation]    Gives a profile a level on a section, on the Permissions page.
    [Arguments]    ${profile}    ${section}    ${level}
    Select Options By    select[name=profile]    label    ${profile}
    Select Options By    select[name=section]    label    ${section}
    Select Options By    select[name=level]    label    ${level}
    Click And Settle    id=grant
    Get Text    id=outcome    ==    The grant is saved.

Tab To
    [Documentation]    Presses Tab until the element has the focus.
    [Arguments]    ${selector}
    FOR    ${_}    IN RANGE    40
        Keyboard Key    press    Tab
        ${focused}=    Get Element Count    ${selector}:focus
        IF    $focused    RETURN
    END
    Fail    40 presses of Tab did not reach '${selector}'.
