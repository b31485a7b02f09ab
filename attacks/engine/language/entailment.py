"""Whether two passages say the same, by a model of natural language inference."""

from collections.abc import Sequence

import numpy as np
import torch

from attacks.engine.language.pretrained import Purpose, shared_model
from attacks.errors import InputError


class Entailment:
    def __init__(self, name: str) -> None:
        self._pretrained = shared_model(name, Purpose.CLASSIFY)
        classes = {label.lower(): number for number, label in self._pretrained.model.config.id2label.items()}
        if "entailment" not in classes:
            raise InputError(f'{name} has no class called "entailment".')
        self._class = classes["entailment"]

    @torch.inference_mode()
    def both_ways(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        """For each pair, the lower of the two probabilities that one passage follows from the other."""
        encodings = self._pretrained.encode([*pairs, *((second, first) for first, second in pairs)])
        chances = np.empty(len(encodings))
        for numbers, inputs in self._pretrained.batches(encodings):
            chances[numbers] = self._pretrained.model(**inputs).logits.softmax(dim=-1)[:, self._class].cpu().numpy()
        return chances.reshape(2, -1).min(axis=0)
