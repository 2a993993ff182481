"""How things look: colour, and a learned embedding."""
