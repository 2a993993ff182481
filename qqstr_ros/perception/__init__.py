"""From frames to detections: detectors, hands, appearance, 3D, the support plane and the camera's motion."""
