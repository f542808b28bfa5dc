"""Plain typed values, and pure functions on them. Nothing here imports another package of the library."""
