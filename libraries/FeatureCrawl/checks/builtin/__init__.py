"""The library's own checks. Each file here is found by the registry."""
