"""Labels and appearance: soft evidence of who an object is."""

import math

import numpy as np

from qqstr_ros.scene.boxes import ramp
from qqstr_ros.scene.compiled import piece
from qqstr_ros.scene.records import Rows
from qqstr_ros.srr.association.records import LABEL_VOTES, Detection, Extra, Label
from qqstr_ros.srr.measures import CONTAINER, HAND, PIECE, TARGET
from qqstr_ros.srr.records import Track, World

HOLLOW = 1.5  # the log-odds shift for a container's label


@piece
def label_odds(world: World, track: Track, label: int) -> float:
    """How likely the object is to get this label, next to its usual one."""
    most = own = 0.0
    for vote in range(LABEL_VOTES):
        most = max(most, track.votes[vote])
        own += track.votes[vote] * (track.labels[vote] == label)
    return min(math.sqrt(own / most) * ramp(own, 0.0, 3.0 if own < most else 1e-9) + 0.3 * world.flip_rate + 0.002, 1.0)


@piece
def appearance_odds(track: Track, appearance: np.ndarray, shown: float) -> float:
    """How likely the object is to look like this. A sliver of it says less."""
    if track.looks == 0:
        return 1.0
    squares = 0.0
    for index in range(len(appearance)):
        squares += (track.appearance[index] - appearance[index]) ** 2
    if not math.isfinite(squares):
        return 1.0
    return math.exp(-5.0 * min(shown + 0.3, track.looks + 0.3, 1.0) * ramp(math.sqrt(squares), 0.25, 0.7))


@piece
def shown_share(track: Track, detection: Detection) -> float:
    return min(detection.size[0] / track.size[0], 1.0) * min(detection.size[1] / track.size[1], 1.0)


@piece
def take_looks(world: World, track: Track, detection: Detection, extra: Extra, words: Rows[Label]) -> None:
    """Learn an object's label and appearance. Looks that are not its own wait, as it may have been switched."""
    shown = shown_share(track, detection)
    if track.hits:
        world.flip_rate += 0.005 * ((detection.label != track.label) - world.flip_rate)
        odds = label_odds(world, track, detection.label)
        if world.has_appearance:
            odds *= appearance_odds(track, extra.appearance, shown)
        track.strange_frames = track.strange_frames + 1 if odds < 0.1 else 0
    if track.hits > 5 and 0 < track.strange_frames < 10:
        return
    _vote(track, detection.label, detection.score + 0.01)
    track.named = not words[track.label].generic
    # One label may be wrong. A hand that is known by its deeds has none to lose.
    if detection.flags & HAND or track.named:
        track.hand_share += max(1 / (track.hits + 1), 0.01) * ((detection.flags & HAND != 0) - track.hand_share)
    kept = (track.flags | detection.flags) & (TARGET | PIECE | (CONTAINER if detection.label == track.label else 0))
    track.flags = kept | (track.flags & CONTAINER) | (HAND if track.hand_share > 0.4 else 0)
    track.container_odds = HOLLOW if track.flags & CONTAINER else words[track.label].container_odds
    if world.has_appearance and math.isfinite(extra.appearance[0]):
        weight = shown * shown + 1e-3
        track.looks = min(track.looks + weight, 20.0)
        for index in range(len(track.appearance)):
            track.appearance[index] += weight / track.looks * (extra.appearance[index] - track.appearance[index])


@piece
def _vote(track: Track, label: int, weight: float) -> None:
    chosen = 0
    for vote in range(LABEL_VOTES):
        track.votes[vote] *= 0.995
        if track.labels[chosen] != label and (track.labels[vote] == label or track.votes[vote] < track.votes[chosen]):
            chosen = vote
    if track.labels[chosen] != label:
        track.labels[chosen], track.votes[chosen] = label, 0.0
    track.votes[chosen] += weight
    best = 0
    for vote in range(LABEL_VOTES):
        if track.votes[vote] > track.votes[best]:
            best = vote
    track.label = track.labels[best]
