"""Which skills are near a request in meaning. The vectors are derived from the store, and searched in memory."""

import threading
import uuid
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from langchain_core.embeddings import Embeddings
from langchain_core.utils.iter import batch_iterate

from skillgrove.domain.errors import SkillgroveError
from skillgrove.domain.pause import Pause
from skillgrove.domain.scope import Scope
from skillgrove.domain.warnings import warn_once
from skillgrove.store.revisions import Head, Revisions
from skillgrove.store.vectors import Vectors, key_of, purpose

_BATCH, _PAUSE_SECONDS = 128, 30
_SAME_MODEL = 0.995
# Models differ in what they score texts that have nothing in common. These show it, and tell one model from another.
_UNRELATED = [
    "Prune the roses before the first frost.",
    "The quarterly tax return is due on Monday.",
    "Restart the router if the light blinks twice.",
    "She tuned the cello before the concert.",
]

Matrix = np.ndarray[Any, np.dtype[np.float32]]


class _Library(NamedTuple):
    version: tuple[str, int]
    ids: np.ndarray[Any, Any]
    scopes: np.ndarray[Any, Any]  # hashes of their keys
    vectors: Matrix


class Meanings:
    def __init__(self, embeddings: Embeddings, vectors: Vectors, revisions: Revisions) -> None:
        self._embeddings, self._vectors, self._revisions = embeddings, vectors, revisions
        self._library: _Library | None = None
        self._model, self._floor, self._pause = "", 0.0, Pause()
        self._syncing = threading.Lock()

    def nearest(self, text: str, scope: Scope, k: int, version: tuple[str, int], *, wait: bool) -> dict[str, float]:
        """By skill id, from 0 for unrelated to 1. Without `wait`, new skills are embedded in the background."""
        self.catch_up(version, wait=wait)
        if not (library := self._library) or not len(library.ids) or not text.strip():
            return {}
        try:
            [asked] = _unit([self._embeddings.embed_query(text)])
        except SkillgroveError as error:
            warn_once(f"Skills are searched by their words alone. {error}")
            return {}
        visible = np.isin(library.scopes, [hash(key) for key in scope.visible])
        nearness = (library.vectors @ asked - self._floor) / (1 - self._floor) * visible
        best = np.argpartition(-nearness, min(k, len(nearness) - 1))[:k]
        return {library.ids[place]: float(nearness[place]) for place in best if nearness[place] > 0}

    def catch_up(self, version: tuple[str, int], *, wait: bool) -> None:
        if self._library and self._library.version == version:
            return
        if wait:
            self._try_to_sync()
        elif not (self._syncing.locked() or self._pause.cause):
            threading.Thread(target=self._try_to_sync, name="skillgrove-vectors", daemon=True).start()

    def _try_to_sync(self) -> None:
        with self._syncing:
            try:
                self._sync()
            except SkillgroveError as error:
                self._pause.begin(str(error), _PAUSE_SECONDS)
                warn_once(f"New skills are searched by their words alone. {error}")

    def _sync(self) -> None:
        version, old = self._revisions.version(), self._library
        if old and old.version == version:
            return
        self._model = self._model or self._recognise()
        old = old if old and old.version[0] == version[0] and old.version[1] < version[1] else None
        changed = self._revisions.changed_since(old.version[1] if old else 0)
        if not old:
            self._vectors.keep_only(changed)
        active = [head for head in changed if head.active_id]
        blocks = [*map(self._of, batch_iterate(_BATCH, active))]
        ids, scopes = np.array([h.id for h in active], object), np.array([hash(h.scope) for h in active], np.int64)
        if old and len(old.ids):
            stale = {head.id for head in changed}
            kept = np.array([each not in stale for each in old.ids])
            ids, scopes = np.append(ids, old.ids[kept]), np.append(scopes, old.scopes[kept])
            blocks.append(old.vectors[kept])
        self._library = _Library(version, ids, scopes, np.concatenate(blocks or [np.zeros((0, 0), np.float32)]))

    def _recognise(self) -> str:
        """The id under which this model's vectors are kept. Its name would not say whether it has changed."""
        marks = _unit(self._embeddings.embed_documents(_UNRELATED))
        self._floor = min(float((marks @ marks.T)[np.triu_indices(len(marks), 1)].mean()), 0.99)
        for model, data in self._vectors.models().items():
            if len(data) == marks.nbytes and np.frombuffer(data, np.float32) @ marks.ravel() > _SAME_MODEL * len(marks):
                return model
        self._vectors.add_model(model := uuid.uuid4().hex, marks.tobytes())
        return model

    def _of(self, heads: Sequence[Head]) -> Matrix:
        keys = [*map(key_of, heads)]
        known = self._vectors.get(self._model, keys)
        if new := {key: purpose(head) for key, head in zip(keys, heads, strict=True) if key not in known}:
            made = dict(zip(new, map(bytes, _unit(self._embeddings.embed_documents([*new.values()]))), strict=True))
            self._vectors.put(self._model, made)
            known |= made
        return np.stack([np.frombuffer(known[key], np.float32) for key in keys])


def _unit(vectors: Sequence[Sequence[float]]) -> Matrix:
    matrix = np.array(vectors, np.float32)
    return matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), np.float32(1e-9))  # type: ignore[no-any-return]
