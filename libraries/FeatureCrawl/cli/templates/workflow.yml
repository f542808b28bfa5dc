name: FeatureCrawl

on:
  pull_request:
  push:
    branches: [main, master]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  crawl:
    runs-on: ubuntu-latest
    # limits.minutes in featurecrawl.toml, and $spare for the install and the report. Change the two together.
    timeout-minutes: $timeout
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # Set the repository variable FEATURECRAWL_SOURCE to the git URL or wheel of version $version.
      - run: pip install "$${SOURCE:?Set the repository variable FEATURECRAWL_SOURCE}"
        env:
          SOURCE: $${{ vars.FEATURECRAWL_SOURCE }}
      - run: featurecrawl check
      # A pull request does only what differs from the last whole run of its base branch.
      - if: github.event_name == 'pull_request'
        uses: actions/cache/restore@v4
        with:
          path: last-crawl
          key: featurecrawl-$${{ github.event.pull_request.base.sha }}-
          restore-keys: featurecrawl-
      # Start the application here, or give featurecrawl.toml a [server] table.
      - run: featurecrawl run --out results $$(test -f last-crawl/crawl_report.json && echo --since last-crawl)
        env:
          $secrets
      # Red or green, but not incomplete.
      - if: always() && github.event_name == 'push'
        id: whole
        run: |
          if jq -e '.verdict != "incomplete"' results/crawl_report.json; then
            mkdir last-crawl
            cp -r results/crawl_* last-crawl
            echo "keep=true" >> "$$GITHUB_OUTPUT"
          fi
      - if: always() && steps.whole.outputs.keep
        uses: actions/cache/save@v4
        with:
          path: last-crawl
          key: featurecrawl-$${{ github.sha }}-$${{ github.run_id }}-$${{ github.run_attempt }}
      - if: always()
        run: cat results/crawl_summary.md >> "$$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: crawl
          path: |
            results/log.html
            results/crawl_report.*
            results/crawl_files
