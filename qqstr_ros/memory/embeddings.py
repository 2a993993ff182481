"""The objects' open-vocabulary embeddings, as one matrix for each model."""

import numpy as np

from qqstr_ros.scene.errors import InputError
from qqstr_ros.scene.facts import Embedding

VIEWS = 4  # kept of each object


class Embeddings:
    def __init__(self) -> None:
        self._rows: dict[tuple[int, int], tuple[str, int]] = {}  # by object and view: model and row
        self._tables: dict[str, tuple[np.ndarray, np.ndarray]] = {}  # by model: each row's object or 0, and vector
        self._next: dict[int, int] = {}

    @property
    def models(self) -> list[str]:
        """That of the most rows first."""
        counts = {model: np.count_nonzero(ids) for model, (ids, _) in self._tables.items()}
        return sorted((model for model in counts if counts[model]), key=counts.__getitem__, reverse=True)

    def add(self, object_id: int, embedding: Embedding, view: int | None = None) -> int:
        """Gives the view that it is kept as, which takes the place of the oldest."""
        view = self._next.get(object_id, 0) if view is None else view
        self._next[object_id] = (view + 1) % VIEWS
        self._drop(object_id, view)
        model, vector = embedding
        ids, vectors = self._tables.get(model, (np.zeros(64, int), np.zeros((64, len(vector)), np.float32)))
        if vectors.shape[1] != len(vector):
            raise InputError(f"an embedding of {model} has {len(vector)} numbers, and others have {vectors.shape[1]}")
        if ids.all():
            ids, vectors = np.r_[ids, 0 * ids], np.r_[vectors, 0 * vectors]
        row = int(ids.argmin())
        ids[row], vectors[row] = object_id, vector
        self._tables[model], self._rows[object_id, view] = (ids, vectors), (model, row)
        return view

    def of(self, object_id: int) -> list[Embedding]:
        places = (self._rows.get((object_id, view)) for view in range(VIEWS))
        return [Embedding(model, self._tables[model][1][row].copy()) for model, row in filter(None, places)]

    def remove(self, object_id: int) -> None:
        self._next.pop(object_id, None)
        for view in range(VIEWS):
            self._drop(object_id, view)

    def matches(self, words: Embedding, least: float) -> dict[int, float]:
        """By id, the log-odds that the words describe an object in its best view, where they are above the least."""
        ids, vectors = self._tables.get(words.model, (np.zeros(0, int), np.zeros((0, len(words.vector)))))
        odds = vectors @ words.vector.astype(np.float32) if vectors.shape[1] == len(words.vector) else ids - np.inf
        rows = np.flatnonzero((odds > least) & (ids > 0))
        rows = rows[odds[rows].argsort()]
        return dict(zip(ids[rows].tolist(), odds[rows].tolist(), strict=True))

    def _drop(self, object_id: int, view: int) -> None:
        if place := self._rows.pop((object_id, view), None):
            self._tables[place[0]][0][place[1]] = 0
