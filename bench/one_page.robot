*** Settings ***
Documentation    The floor of a run's fixed cost: Robot and Browser open one page, with no FeatureCrawl.

Library          Browser    enable_playwright_debug=disabled


*** Test Cases ***
Open One Page
    New Browser    executablePath=${BROWSER}
    New Page    ${URL}
