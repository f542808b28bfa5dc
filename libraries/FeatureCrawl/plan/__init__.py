"""The one queue of work: what the browser does next, and what the table does between."""
