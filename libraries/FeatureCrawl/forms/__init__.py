"""The `writes` reach: using every form, and trying each write as those who are not offered it."""
