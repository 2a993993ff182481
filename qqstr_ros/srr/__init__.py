"""Spatial relation reasoner: from detections to relation graphs."""
