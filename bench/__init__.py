"""Benchmarks. Run them with ./inv bench."""
