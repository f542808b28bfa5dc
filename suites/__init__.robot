*** Settings ***
Documentation    The crawl: each persona's walk, the test of permissions, the journeys, and the verdict.

Library          FeatureCrawl
