"""Simulated scenes with their truth."""
