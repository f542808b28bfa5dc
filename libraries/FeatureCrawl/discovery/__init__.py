"""Finding out what the application offers each persona."""
