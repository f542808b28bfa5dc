"""Mutation campaigns: inject a fault, and require the named check to catch it."""

from FeatureCrawl.mutation.mutants import load_mutants

__all__ = ["load_mutants"]
