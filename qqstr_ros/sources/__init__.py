"""Frames in: RealSense, bag, video, sequence folder, detections file."""

from qqstr_ros.sources.opening import open_source

__all__ = ["open_source"]
