"""The detectors: each turns a frame into boxes, with outlines where it can."""
