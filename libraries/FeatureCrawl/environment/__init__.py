"""What a run stands on: the suite database, the lock, the server and the cast."""
