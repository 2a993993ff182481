"""The `qqstr` command: one file for each of its commands."""
