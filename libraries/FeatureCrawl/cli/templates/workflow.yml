name: FeatureCrawl

on:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  crawl:
    runs-on: ubuntu-latest
    timeout-minutes: 30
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
      # Start the application here, or give featurecrawl.toml a [server] table.
      - run: featurecrawl run --out results
        env:
          $secrets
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
