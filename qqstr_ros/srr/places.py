"""What tracks, detections and hypotheses have in common."""

from qqstr_ros.scene.records import Vector2


class Boxed:
    center: Vector2  # pixels
    size: Vector2
    depth: float  # metres; 0 if a detection's is unknown, and negative behind the camera


class Placed(Boxed):
    """A track is placed by its filters while it is seen, and else by its leading hypothesis."""

    velocity: Vector2  # pixels a second
    sigma: Vector2  # of the centre
