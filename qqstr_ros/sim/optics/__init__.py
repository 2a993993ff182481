"""From bodies to what a camera sees of them: pictures, or only their boxes."""
