"""The walk: opening and checking what each persona is offered."""
