"""What a team needs to take the crawl up: `init`, `doctor` and `check`."""
