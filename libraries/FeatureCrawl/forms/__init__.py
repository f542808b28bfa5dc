"""The reach `writes`: using each form in the browser, and going on from what it saves."""
