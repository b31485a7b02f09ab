"""The meaning of a few words, as a vector."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch

from attacks.engine.language.pretrained import Purpose, shared_model
from attacks.engine.language.vectors import unit


class SentenceEncoder:
    """A sentence-transformers model that takes the mean of its tokens."""

    def __init__(self, name: str) -> None:
        self._pretrained = shared_model(name, Purpose.ENCODE)
        self.direction = lru_cache(maxsize=20_000)(self._direction)

    def rough_directions(self, passages: Sequence[str]) -> np.ndarray:
        """[passages, dimensions], by the quick model."""
        return self._run(self._pretrained.quick, passages)

    def _direction(self, passage: str) -> np.ndarray:
        """Alone and at full precision, so that the verdict on a passage never depends on its company."""
        return self._run(self._pretrained.model, [passage])[0]

    @torch.inference_mode()
    def _run(self, model: Any, passages: Sequence[str]) -> np.ndarray:
        means = np.empty((len(passages), model.config.hidden_size), dtype=np.float32)
        for numbers, inputs in self._pretrained.batches(self._pretrained.encode(passages)):
            means[numbers] = model(**inputs).last_hidden_state.mean(dim=1).cpu().numpy()
        return unit(means)
