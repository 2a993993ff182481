"""Fitting the learned parts. Needs the train extra."""
