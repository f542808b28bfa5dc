"""What a worker does in a run: sessions, menus, the walk, the oracle and the journeys."""
