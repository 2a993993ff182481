"""Decides which tracks are real, and notes what cannot be explained."""
