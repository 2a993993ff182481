"""What tracks would be if the true relation always won."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from qqstr_ros.evaluation.matching import BOX, first_tracks, sightings
from qqstr_ros.evaluation.permanence import HIDDEN, tracks_table
from qqstr_ros.scene.tracks import STATE_NAMES, Tracks


def with_true_relations(run: Sequence[Tracks], truth: pd.DataFrame) -> pd.DataFrame:
    """Each hidden object takes the likeliest of its places that is in, or behind, its true parent, if it has one."""
    tracks = tracks_table(run)
    identities = first_tracks(sightings(truth, tracks))
    hidden = truth[truth["state"].isin(HIDDEN)]
    relations = hidden[["frame"]].assign(
        id=hidden["id"].map(identities), parent=hidden["parent"].map(identities), behind=hidden["state"] == "occluded"
    )
    true_places = _places(run).merge(relations.dropna().astype({"id": int, "parent": int}))
    chosen = true_places.drop_duplicates(["frame", "id"]).set_index(["frame", "id"])
    tracks = tracks.set_index(["frame", "id"])
    tracks.update(chosen[[*BOX, "state", "parent"]])
    return tracks.reset_index()


def _places(run: Sequence[Tracks]) -> pd.DataFrame:
    places = np.frombuffer(b"".join(tracks.places.tobytes() for tracks in run), run[0].places.dtype)
    states = STATE_NAMES[places["state"]]
    return pd.DataFrame(
        {
            "frame": np.repeat([tracks.number for tracks in run], [len(tracks.places) for tracks in run]),
            **{name: places[name] for name in ("id", "parent")},
            **dict(zip(BOX, places["box"].T, strict=True)),
            "state": states,
            "behind": states == "occluded",
        }
    )
