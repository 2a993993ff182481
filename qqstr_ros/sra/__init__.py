"""Spatial relation analyst: from relation graphs to tracks and events."""
