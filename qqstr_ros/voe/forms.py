"""The form and size of a thing from one view of it, whatever its pose and though part of it is covered."""

import math
from collections.abc import Sequence

import numpy as np

from qqstr_ros.scene.patches import MARGIN, Owner
from qqstr_ros.voe.sensing.sighting import Sighting

FORMS = ("ball", "box", "cylinder", "cone", "complex shape")
CHANNELS = 8
VIEW = slice(MARGIN - 2, 2 - MARGIN)  # of a patch


def form_features(patch: np.void, cover: np.ndarray, sighting: Sighting) -> np.ndarray:
    """(CHANNELS, 24, 24). The network gives a logit for each form, then log(diameter / span) and its log error."""
    own = patch["owner"][VIEW, VIEW] == Owner.SELF
    features = np.zeros((CHANNELS, *own.shape), np.float32)
    features[0], features[1] = own, cover[VIEW, VIEW]
    grey = patch["color"][VIEW, VIEW] @ np.ones(3, np.float32) + 12
    features[2] = np.clip(4 * (grey / grey[own].mean() - 1), -2, 2) * own
    if sighting.depth:
        depth = patch["depth"][VIEW, VIEW]
        known = own & (depth > 0)
        features[3] = np.clip((depth * 0.001 - sighting.depth) / (0.25 * sighting.size + sighting.blur), -3, 3) * known
        features[4] = known * (sighting.size / (sighting.size + 8 * sighting.blur))
    features[5:] = np.reshape(_constants(sighting), (3, 1, 1))
    return features


def _constants(sighting: Sighting) -> Sequence[float]:
    return 2 * math.log(sighting.width / sighting.height), 12 / sighting.width, 12 / sighting.height
