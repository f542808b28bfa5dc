*** Comments ***
# robocop: off=too-many-calls-in-test-case


*** Settings ***
Documentation    Creating, copying, deleting and recovering records, and attaching files.

Resource         ../../../resources/archive.resource

Test Tags        journey


*** Test Cases ***
Create Record In Own Project
    [Documentation]    The editor's new record lands in their project. Then they delete it.
    [Tags]    create_record_in_own_project
    Start Journey    editor    writes=True
    ${record}=    Create Accession    A box of ferry tickets
    Row Count Should Be    1    records    id=${record}    project_id=${OWN_PROJECT}    deleted=${0}
    Click And Settle    id=created >> a
    Delete Open Record
    Row Count Should Be    1    records    id=${record}    deleted=${1}

Double Submit Writes Once
    [Documentation]    A double click on Create makes one record.
    [Tags]    double_submit_writes_once
    Start Journey    editor    writes=True
    Open Section    accessions
    Type Text    id=new-title    Clicked twice
    Click With Options    id=create    clickCount=2
    Wait Until Settled
    Row Count Should Be    1    cells    field=title    value=Clicked twice

Duplicate Record
    [Documentation]    A copy stays in the project of its original, which is not the admin's own.
    [Tags]    duplicate_record
    Start Journey    admin    writes=True
    Open Letter    ${OTHER_LETTER}
    Open Tool    duplicate
    Click And Settle    id=copy
    ${copy}=    Record Titled    Copy of ${OTHER_TITLE}
    Row Count Should Be    1    records    id=${copy}    project_id=${OTHER_PROJECT}
    Stored Field Should Be    ${copy}    sender    Harbour office

Recover Deleted Record
    [Documentation]    A deleted record is gone until it is recovered.
    [Tags]    recover_deleted_record
    Start Journey    editor    writes=True
    ${record}=    Create Accession    Deleted by mistake
    Click And Settle    id=created >> a
    Delete Open Record
    API Should Answer    /api/record?record=${record}    404
    Open Section    recovery
    Click And Settle    id=bin >> li:has-text("Deleted by mistake") >> button
    Row Count Should Be    1    records    id=${record}    deleted=${0}
    API Should Answer    /api/record?record=${record}    200

Media Upload View Download
    [Documentation]    An attached file comes back as the same bytes. Another project's file is refused.
    [Tags]    media_upload_view_download
    Start Journey    editor    writes=True
    Open Letter    ${OWN_LETTER}
    Attach File    ${CURDIR}/scan.png
    ${file}=    Download By Clicking    [data-name=scans] a[download="scan.png"]
    Download Should Equal File    ${file}    ${CURDIR}/scan.png
    ${editor}=    Current Tab
    Bring In Persona    admin
    Open Letter    ${OTHER_LETTER}
    Attach File    ${CURDIR}/scan.png
    ${address}=    Get Attribute    [data-name=scans] a[download="scan.png"]    href
    API Should Answer    ${address}    200
    Switch To Tab    ${editor}
    API Should Answer    ${address}    404

Print Record
    [Documentation]    The print view holds each field that the user may see, and no other.
    [Tags]    print_record    pending
    Journey Is Pending    The walk opens the window, but nothing compares its fields with the record.
