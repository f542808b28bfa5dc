"""A small records application that several teams share. `permissions` decides who may do what."""
