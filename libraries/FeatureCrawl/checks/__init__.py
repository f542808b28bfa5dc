"""Pure checks: an observation and an expectation in, faults out. No Robot, browser or database here."""
