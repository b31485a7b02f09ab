"""Nearest neighbours among word vectors: those of a file, or the victim's own."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy as np

from attacks.engine.candidates.base import Lexicon
from attacks.engine.gives import Gives
from attacks.engine.language.vectors import WordVectors, read_vectors
from attacks.engine.text.spans import Candidates, SplitText
from attacks.engine.text.words import is_word
from attacks.engine.victims.base import Victim
from attacks.errors import InputError

MAX_VECTORS = 100_000  # vector files list frequent words first, and the rest make poor swaps
_BLOCK = 128  # words whose distances to all others are held at once


class NearestLexicon(Lexicon):
    """The neighbours by cosine."""

    count = 20

    def __init__(self, vectors: WordVectors) -> None:
        rows = [row for row, word in enumerate(vectors.words) if is_word(word)]
        self._space = WordVectors([vectors.words[row] for row in rows], vectors.matrix[rows])
        self.vectors: WordVectors | None = self._space
        self._lengths = np.linalg.norm(self._space.matrix, axis=1).clip(min=1e-12)
        self._found: dict[str, list[str]] = {}

    @classmethod
    def from_file(cls, path: Path) -> Self:
        return cls(read_vectors(path, limit=MAX_VECTORS))

    def candidates(self, text: SplitText, positions: Sequence[int]) -> Candidates:
        known = {at: text.words[at] for at in positions if text.words[at] in self._space.rows}
        new = sorted(set(known.values()) - self._found.keys())
        for start in range(0, len(new), _BLOCK):
            words = new[start : start + _BLOCK]
            for word, products in zip(words, self._space.embed(words) @ self._space.matrix.T, strict=True):
                nearest = dict.fromkeys(self._space.words[row] for row in self._nearest(products))
                self._found[word] = [other for other in nearest if other != word]
        return {at: self._found[word] for at, word in known.items()}

    def _nearest(self, products: np.ndarray) -> list[int]:
        return self._highest(products / self._lengths)

    def _highest(self, scores: np.ndarray) -> list[int]:
        size = min(self.count + 1, len(scores))  # a word is its own nearest
        rows = np.argpartition(scores, -size)[-size:]
        return rows[np.argsort(-scores[rows], kind="stable")].tolist()


class VictimLexicon(NearestLexicon):
    """The neighbours by Euclidean distance and then those by cosine, so that each metric can choose its own."""

    count = 50

    @classmethod
    @lru_cache(maxsize=1)  # runs on one victim share the neighbours found so far
    def create(cls, victim: Victim) -> Self:
        if victim.gives < Gives.GRADIENTS:
            raise InputError("This victim is a black box, so it has no embedding to take candidates from.", "lexicon")
        lexicon = cls(victim.word_vectors())
        lexicon.vectors = None  # a black-box search must not work in them
        return lexicon

    def _nearest(self, products: np.ndarray) -> list[int]:
        return self._highest(2 * products - self._lengths**2) + super()._nearest(products)
