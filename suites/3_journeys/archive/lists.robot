*** Comments ***
# robocop: off=too-many-calls-in-test-case


*** Settings ***
Documentation    Finding records, and never those of another project.

Resource         ../../../resources/archive.resource

Test Tags        journey


*** Test Cases ***
Search And Filter
    [Documentation]    A search, a tab and the project filter each narrow the list to what the database holds.
    [Tags]    search_and_filter
    Start Journey    editor
    Open Section    letters
    Search For    SURVEY
    List Should Hold Stored Letters    AND t.value LIKE '%survey%' ORDER BY r.id DESC
    Click And Settle    id=tab-draft
    List Should Hold Stored Letters    AND t.value LIKE '%survey%' AND s.value = 'draft' ORDER BY r.id DESC
    Open Section    letters
    Select Options By    id=project    label    Project Aurora
    Click And Settle    id=filter
    List Should Hold Stored Letters    AND r.project_id IS NOT NULL

Sort And Paginate
    [Documentation]    The pages of a sorted list hold each record once, in order.
    [Tags]    sort_and_paginate
    Start Journey    editor
    Open Section    letters
    Click And Settle    id=sort
    List Should Hold Stored Letters    ORDER BY LOWER(t.value) LIMIT 25
    Click And Settle    id=next
    List Should Hold Stored Letters    ORDER BY LOWER(t.value) LIMIT 25 OFFSET 25
    Click And Settle    id=sort
    List Should Hold Stored Letters    ORDER BY LOWER(t.value) DESC LIMIT 25

Back And Reload Keep State
    [Documentation]    The tab, the search and the page are as they were after Back, and after a reload.
    [Tags]    back_and_reload_keep_state
    Start Journey    editor
    Open Section    letters
    Click And Settle    id=tab-published
    Search For    letters
    Click And Settle    id=next
    Click And Settle    .records tbody tr:first-child a
    Go Back
    Wait Until Settled
    List Should Be On Second Page Of Published Letters
    Reload And Settle
    List Should Be On Second Page Of Published Letters

Filter Offers Own Projects Only
    [Documentation]    The project filter offers the editor's project, and not the other one.
    [Tags]    filter_offers_own_projects_only
    Start Journey    editor
    Row Count Should Be    1    projects    id=${OTHER_PROJECT}
    Open Section    letters
    ${offered}=    Texts Of    select[name=project] option
    VAR    @{own}=    All projects    Project Aurora
    Should Be Equal    ${offered}    ${own}

Counts Exclude Foreign Records
    [Documentation]    The overview and the list count only what the editor may open.
    [Tags]    counts_exclude_foreign_records
    Start Journey    editor
    Row Count Should Be    1    records    section=letters    project_id=${OTHER_PROJECT}
    ${count}=    Get Text    [data-count=letters] strong
    Database Value Should Be    ${count}
    ...    SELECT CAST(COUNT(*) - 1 AS TEXT) FROM records WHERE section = 'letters' AND deleted = 0
    Open Section    letters
    Get Text    id=total    ==    ${count}

Tool Export Csv Respects Projects
    [Documentation]    The export holds the editor's records, without another project's and without the hidden field.
    [Tags]    tool_export_csv_respects_projects
    Start Journey    editor
    Stored Field Should Be    ${OTHER_LETTER}    title    ${OTHER_TITLE}
    Open Section    letters
    Open Tool    export_csv
    ${file}=    Download By Clicking    id=download
    Should Be Equal    ${file}[name]    letters.csv
    Should Contain    ${file}[text]    ${OWN_TITLE}    The export lacks the editor's letter.    values=False
    Should Not Contain    ${file}[text]    ${OTHER_TITLE}    The export holds another project's letter.    values=False
    Should Not Contain    ${file}[text]    valuation    The export holds a hidden field.    values=False

Server Down Mid Session
    [Documentation]    With the server out of reach the page shows an error and keeps its list. Later it carries on.
    [Tags]    server_down_mid_session
    Start Journey    editor
    Open Section    letters
    Expect Fault    request_failed
    Expect Fault    error_panel
    Cut The Network
    Click And Settle    id=next
    Get Text    .error-panel    contains    The server cannot be reached
    Get Text    id=page    ==    Page 1 of 2
    Restore The Network
    Click And Settle    id=next
    Get Element Count    .error-panel    ==    0
    List Should Hold Stored Letters    ORDER BY r.id DESC LIMIT 25 OFFSET 25


*** Keywords ***
List Should Be On Second Page Of Published Letters
    [Documentation]    Checks the tab, the search, the page and the rows.
    Get Attribute    id=tab-published    aria-pressed    ==    true
    Get Property    id=search    value    ==    letters
    Get Text    id=page    ==    Page 2 of 2
    List Should Hold Stored Letters    AND s.value = 'published' ORDER BY r.id DESC LIMIT 25 OFFSET 25
