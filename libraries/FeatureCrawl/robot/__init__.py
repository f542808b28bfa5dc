"""The Robot Framework library: its keywords, its listener, and a worker's part in a run."""
