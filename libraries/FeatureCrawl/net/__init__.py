"""Requests outside the browser."""
