"""Estimates where each seen track is, how large it is and how it moves."""
