"""A trained CNN as a victim. It runs in numpy, so attacking it never waits for torch to load."""

import hashlib
import json
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
import safetensors.numpy

from attacks.engine.gives import Gives
from attacks.engine.language.vectors import WordVectors
from attacks.engine.text.spans import SplitText
from attacks.engine.text.words import split_words
from attacks.engine.victims.base import Victim
from attacks.engine.victims.cnn.probe import CnnProbe
from attacks.engine.victims.cnn.weights import FIRST_WORD, SPAN, CnnWeights, Vocabulary
from attacks.errors import InputError


class Cnn(Victim):
    gives = Gives.GRADIENTS

    def __init__(
        self,
        weights: CnnWeights,
        vocabulary: Vocabulary,
        labels: Sequence[str],
        training_digests: np.ndarray,
        accuracy: float | None = None,
    ) -> None:
        self.weights = weights
        self.vocabulary = vocabulary
        self.labels = list(labels)
        self.training_digests = frozenset(training_digests.tolist())
        self.accuracy = accuracy  # on the texts held out from training
        self.fingerprint = hashlib.sha256(b"".join(array.tobytes() for array in weights)).hexdigest()[:16]

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        try:
            arrays = safetensors.numpy.load(content)
            about = json.loads(arrays["about"].tobytes())
            weights = CnnWeights(*(arrays[name].astype(np.float32) for name in CnnWeights._fields))
            cnn = cls(weights, Vocabulary(about["words"]), about["labels"], arrays["digests"], about["accuracy"])
            # One pass over the last word shows whether the parts fit each other.
            cnn.logits([about["words"][-1]])
        except (safetensors.SafetensorError, LookupError, TypeError, ValueError) as error:
            raise InputError("This is not a model that `advstudy train` wrote.", "victim") from error
        return cnn

    def to_bytes(self) -> bytes:
        about = {"words": self.vocabulary.words, "labels": self.labels, "accuracy": self.accuracy}
        return safetensors.numpy.save(
            self.weights._asdict()
            | {
                "embedding": self.weights.embedding.astype(np.float16),
                "digests": np.array(sorted(self.training_digests), dtype=np.int64),
                "about": np.frombuffer(json.dumps(about, separators=(",", ":")).encode(), dtype=np.uint8),
            }
        )

    def logits(self, texts: Sequence[str]) -> np.ndarray:
        rows = [self.weights.forward(self.vocabulary.encode(split_words(text))) for text in texts]
        return np.reshape(rows, (len(texts), len(self.labels)))

    def trained_on(self, digest: int) -> bool:
        return digest in self.training_digests

    def probe(self, text: SplitText) -> CnnProbe:
        return CnnProbe(self, text, self.weights, self.vocabulary, self._contributions)

    def embed(self, words: Sequence[str]) -> np.ndarray:
        return self.weights.embedding[self.vocabulary.encode(words)]

    def word_vectors(self) -> WordVectors:
        return WordVectors(self.vocabulary.words, self.weights.embedding[FIRST_WORD:])

    @cached_property
    def _contributions(self) -> np.ndarray:
        """[tokens, SPAN, maps]: what a token adds to each window that covers it, from the leftmost on."""
        embedding, filters = self.weights.embedding, self.weights.filters
        return (embedding @ np.hstack(list(filters[::-1]))).reshape(len(embedding), SPAN, -1)
