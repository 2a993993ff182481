"""The camera's own motion."""
