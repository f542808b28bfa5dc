"""From a run and the ratchet to a verdict. Nothing here knows Robot Framework, a browser or a database."""
