"""What one frame's evidence shows, in the terms of the expectations."""
