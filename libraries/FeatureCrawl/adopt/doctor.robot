*** Settings ***
Documentation    What 'featurecrawl doctor' runs.

Library          FeatureCrawl


*** Test Cases ***
Examine
    [Documentation]    Logs each persona in, and opens its sections and first records.
    Examine The Personas
