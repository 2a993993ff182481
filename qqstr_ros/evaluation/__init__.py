"""Scores of tracks against the truth, and the baselines to compare them with."""
