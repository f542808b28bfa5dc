"""Every address that anyone was offered, tried as everyone who was not."""
