*** Settings ***
Documentation    The crawl: each persona's walk, the oracle's probes, the journeys, and the verdict.

Library          FeatureCrawl
