*** Settings ***
Documentation    The two libraries. Browser's own log would hold cookies, and the crawl takes its own screenshots.

Library          Browser    auto_closing_level=MANUAL    enable_playwright_debug=disabled    run_on_failure=None
...                  tracing_group_mode=Playwright
Library          FeatureCrawl
