"""Keeps the places in which each unseen track may be, and what holds what."""
