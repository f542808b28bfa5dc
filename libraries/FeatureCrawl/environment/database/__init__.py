"""The suite database: building and marking it, the test users' rows, and putting rows back."""
