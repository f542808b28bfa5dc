"""Being a persona: logging in, credentials, and knowing whether the session lives."""
