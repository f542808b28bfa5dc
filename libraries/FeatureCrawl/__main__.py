from FeatureCrawl.cli import main

main(prog_name="featurecrawl")
