"""The frame around a journey, and the replay of its writes."""
