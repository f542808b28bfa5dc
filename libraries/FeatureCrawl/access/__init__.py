"""The table of who gets what: its rows and cells, and the judge that reads them. Only `sender.py` has effects."""
