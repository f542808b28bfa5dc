"""The run record, and what workers share outside it."""
