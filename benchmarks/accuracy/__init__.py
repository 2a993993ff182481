"""Measures accuracy, and rewrites the tables in docs/accuracy.md."""
