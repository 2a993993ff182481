"""Measures each outline: its bounds, colour and form, and what touches or covers it."""
