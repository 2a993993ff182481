"""More tricks, staged in the still, real scenes of the `staged` recordings: swaps, jumps, hovering and a moving camera.

Each is made from a recording in which the object stays (`present` before and after) and its twin without it.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import cv2
import numpy as np

from qqstr_ros import Frame

CHANGE = 3.5  # seconds, while the card is down
_STILL = 2.0  # seconds before the card comes
_RAISED = 0.015  # metres by which the object differs from the scene without it
_SWAY = 0.06, 5.0  # radians, and seconds a swing

Trick = Callable[[list[Frame], list[Frame]], Iterator[Frame]]


def _own(there: Frame, gone: Frame) -> np.ndarray:
    nearer = (there.depth > 0) & (gone.depth.astype(int) - there.depth > 1000 * _RAISED)
    return cv2.morphologyEx(nearer.view(np.uint8), cv2.MORPH_CLOSE, np.ones((9, 9))).view(bool)


def _pasted(there: Frame, gone: Frame, across: int, down: int) -> Frame:
    def moved(picture: np.ndarray) -> np.ndarray:
        return np.roll(picture, (down, across), axis=(0, 1))

    own = moved(_own(there, gone))
    color = np.where(own[..., None], moved(there.color), gone.color)
    return replace(gone, color=color, depth=np.where(own, moved(there.depth), gone.depth))


def _in_plain_view(
    there: list[Frame], gone: list[Frame], shift: Callable[[float, int, int], tuple[float, float]]
) -> Iterator[Frame]:
    _, _, width, height = cv2.boundingRect(_own(there[0], gone[0]).view(np.uint8))
    still = [pair for pair in zip(there, gone, strict=True) if pair[0].time < _STILL]
    for frame, pair in zip(there, (still + still[::-1]) * len(there), strict=False):
        across, down = shift(frame.time, width, height)
        yield replace(_pasted(*pair, round(across), round(down)), number=frame.number, time=frame.time)


def stay(there: list[Frame], gone: list[Frame]) -> Iterator[Frame]:
    return _in_plain_view(there, gone, lambda *_: (0, 0))


def jump(there: list[Frame], gone: list[Frame]) -> Iterator[Frame]:
    return _in_plain_view(there, gone, lambda time, width, _: (-1.1 * width * (time > CHANGE), 0))


def hover(there: list[Frame], gone: list[Frame]) -> Iterator[Frame]:
    return _in_plain_view(there, gone, lambda time, _, height: (0, -1.2 * height * np.clip(time - CHANGE, 0, 1)))


def swap(there: list[Frame], gone: list[Frame]) -> Iterator[Frame]:
    """Behind the card it becomes its like in another colour."""
    for frame, without in zip(there, gone, strict=True):
        other = (frame.color.mean(axis=2, keepdims=True) * (1.0, 0.3, 0.8)).astype(np.uint8)
        yield replace(
            frame, color=np.where(_own(frame, without)[..., None] & (frame.time > CHANGE), other, frame.color)
        )


def _swaying(frames: Iterator[Frame]) -> Iterator[Frame]:
    """The camera turns about its centre, and no pose says so."""
    for frame in frames:
        angle, lens, size = _SWAY[0] * np.sin(2 * np.pi * frame.time / _SWAY[1]), frame.camera.matrix, frame.camera.size
        turn = cv2.Rodrigues(np.array([0.4 * angle, angle, 0.0]))[0]
        warp, pixels = lens @ turn @ np.linalg.inv(lens), np.indices(size).T
        depth = frame.depth * (frame.camera.lift(pixels, np.ones(size[::-1])) @ turn[2])
        yield replace(
            frame,
            color=cv2.warpPerspective(frame.color, warp, size, borderMode=cv2.BORDER_REPLICATE),
            depth=cv2.warpPerspective(depth.astype(np.uint16), warp, size, flags=cv2.INTER_NEAREST),
        )


def stay_swaying(there: list[Frame], _: list[Frame]) -> Iterator[Frame]:
    return _swaying(iter(there))


def vanish_swaying(there: list[Frame], gone: list[Frame]) -> Iterator[Frame]:
    return _swaying(pair[pair[0].time > CHANGE] for pair in zip(there, gone, strict=True))


def appear_swaying(there: list[Frame], gone: list[Frame]) -> Iterator[Frame]:
    return vanish_swaying(gone, there)


PLAUSIBLE: tuple[Trick, ...] = stay, stay_swaying
IMPLAUSIBLE: tuple[Trick, ...] = jump, hover, swap, vanish_swaying, appear_swaying
