"""Reading an answer, or a page as it is drawn: its texts, how it is built, its links and its lists. Pure."""
