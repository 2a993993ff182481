"""Bounds on input, far above real use. They are checked before memory is spent."""

from qqstr_ros.scene.errors import InputError

MAX_PICTURE_SIDE = 8192
MAX_BOXES_A_FRAME = 5000
MAX_FRAME_NUMBER = 10_000_000  # 92 hours at 30 Hz
MAX_LABEL_LENGTH = 200
MAX_COLUMNS = 1000
MAX_LABELS = 50_000
MAX_SETTINGS_BYTES = 1 << 20
MIN_FPS, MAX_FPS = 0.001, 10_000.0


def require_picture_size(width: float, height: float, place: object) -> None:
    if not (1 <= width <= MAX_PICTURE_SIDE and 1 <= height <= MAX_PICTURE_SIDE):
        raise InputError(
            f"{place}: the size {width:.0f}x{height:.0f} is beyond the limit of 1 to {MAX_PICTURE_SIDE} pixels a side"
        )


SILENCE = 2.0  # seconds without a message, past which an input counts as having stopped
UNWATCHED_HALF_LIFE = 1200.0  # seconds out of view that halve a confidence: someone may have moved it
