"""The one model of depth error. `noise` is the standard deviation of 1/z, in 1/m, as measured on the stream."""

from qqstr_ros.scene.compiled import piece

USUAL_NOISE = 0.004  # a D435's


@piece
def sample_error(distance: float, noise: float) -> float:
    """Metres, of one sample: a stereo camera's error grows with the square of the distance."""
    return 0.0005 + 1.25 * noise * distance * distance


@piece
def depth_tolerance(distance: float, noise: float) -> float:
    """Metres within which two depths are the same: real depth is also warped."""
    return 0.0035 * max(distance, 1.0) + min(sample_error(distance, noise), 0.02 * distance)
