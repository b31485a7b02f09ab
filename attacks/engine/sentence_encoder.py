"""The meaning of a few words, as a vector."""

from functools import lru_cache

import numpy as np
import torch

from attacks.engine.pretrained import shared_model
from attacks.engine.vectors import unit


class SentenceEncoder:
    """A sentence-transformers model that takes the mean of its tokens."""

    def __init__(self, name: str) -> None:
        self._pretrained = shared_model(name, "AutoModel")
        self.direction = lru_cache(maxsize=20_000)(self._direction)

    @torch.inference_mode()
    def _direction(self, passage: str) -> np.ndarray:
        """One at a time and at full precision, so that the verdict on a passage never depends on its company."""
        inputs = self._pretrained.inputs(self._pretrained.encode([passage]))
        return unit(self._pretrained.model(**inputs).last_hidden_state[0].mean(dim=0).cpu().numpy())
