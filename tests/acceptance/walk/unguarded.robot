*** Settings ***
Documentation    The control of the write guard's tests: the same pages in a plain Browser page.

Library          Browser    timeout=30s


*** Variables ***
${URL}         ${EMPTY}
${CHROMIUM}    ${EMPTY}


*** Test Cases ***
Visit The Pages That Write
    [Documentation]    Stays on each page until it has tried its ways.
    New Browser    chromium    executablePath=${CHROMIUM}
    New Page    ${URL}/
    Go To    ${URL}/page
    Get Title    ==    Tried
    ${opener}=    Switch Page    NEW
    Get Text    main    ==    Done
    Switch Page    ${opener}
    Go To    ${URL}/elsewhere
    Get Title    ==    Tried
    Go To    ${URL}/form    wait_until=commit
    Get Text    main    ==    Done
