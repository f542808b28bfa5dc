"""The oracle: probes of what a persona must not reach, each with a control."""
