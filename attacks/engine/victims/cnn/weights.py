"""The CNN's vocabulary and weights, and its plain forward pass."""

from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

PADDING, UNKNOWN, FIRST_WORD = 0, 1, 2  # rows of the embedding
SPAN = 5  # the widest window; narrower filters are stored with zeros in their last slots


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self._tokens = {word: token for token, word in enumerate(words, FIRST_WORD)}

    def token(self, word: str) -> int:
        return self._tokens.get(word, UNKNOWN)

    def encode(self, words: Sequence[str]) -> np.ndarray:
        return np.fromiter(map(self._tokens.get, words, repeat(UNKNOWN)), np.intp, len(words))


def padded(tokens: np.ndarray) -> np.ndarray:
    """Word `i` comes to lie in windows `i` to `i + SPAN - 1`.

    The last window holds padding alone, so the further padding of a batch adds no new value to any maximum.
    """
    result = np.full(len(tokens) + 2 * SPAN - 1, PADDING)
    result[SPAN - 1 : -SPAN] = tokens
    return result


class CnnWeights(NamedTuple):
    embedding: np.ndarray  # [tokens, dimensions]
    filters: np.ndarray  # [slots, dimensions, maps]
    filter_bias: np.ndarray  # [maps]
    output: np.ndarray  # [maps, classes]
    output_bias: np.ndarray  # [classes]

    def convolve(self, vectors: np.ndarray) -> np.ndarray:
        """[padded words, dimensions] -> [windows, maps]"""
        windows = len(vectors) - SPAN + 1
        return sum((vectors[slot : slot + windows] @ self.filters[slot] for slot in range(SPAN)), self.filter_bias)

    def classify(self, peaks: np.ndarray) -> np.ndarray:
        """[..., maps] -> [..., classes]"""
        return np.maximum(peaks, 0) @ self.output + self.output_bias

    def forward(self, tokens: np.ndarray) -> np.ndarray:
        return self.classify(self.convolve(self.embedding[padded(tokens)]).max(axis=0))
