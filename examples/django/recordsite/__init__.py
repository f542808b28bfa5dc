"""A stock Django admin site whose records are scoped by project."""
