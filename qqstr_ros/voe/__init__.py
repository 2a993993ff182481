"""Violations of expectation: from tracks to roles and explained alarms."""
