"""Whether a hidden object is where the tracker says as often as its confidence claims."""

import numpy as np
import pandas as pd

_BINS = 10


def reliability(rows: pd.DataFrame) -> pd.DataFrame:
    """By tenth of confidence: its mean, the share right, and the frames. From the rows of `compare`.

    A place is right if the parent is; where the truth names none, if the box holds the true centre.
    """
    hidden = rows[(rows["state"] != "visible") & rows["confidence"].notna()]
    judged = pd.DataFrame(
        {"confidence": hidden["confidence"], "right": hidden["parent_right"].fillna(hidden["in_box"])}
    )
    groups = judged.groupby(np.minimum(judged["confidence"] * _BINS // 1, _BINS - 1).to_numpy())
    return groups.mean().assign(frames=groups.size())


def calibration_error(rows: pd.DataFrame) -> float:
    """The expected calibration error, in percent."""
    bins = reliability(rows)
    gaps = (bins["confidence"] - bins["right"]).abs()
    return 100 * float(np.average(gaps, weights=bins["frames"])) if len(bins) else np.nan
