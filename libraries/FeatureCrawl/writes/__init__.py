"""Sending writes over HTTP as those who must be refused them, and judging each by the rows that it changes."""
