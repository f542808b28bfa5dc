"""The reports. Each format reads the same `Report`, and treats all text in it as untrusted."""
