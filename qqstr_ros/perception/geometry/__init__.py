"""What depth says of a scene: its noise, its support and walls, and where objects are in metres."""
