"""The subcommands of `featurecrawl`, one module each."""
