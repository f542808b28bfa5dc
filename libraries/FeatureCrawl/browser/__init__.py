"""The only code that talks to the Browser library. Its JavaScript is in `js/`."""
