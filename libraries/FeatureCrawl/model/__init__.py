"""Plain typed values, and pure functions on them. Nothing here imports another package of the library."""

__version__ = "0.1.0"
