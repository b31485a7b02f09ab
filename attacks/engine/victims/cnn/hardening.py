"""Adversarial training: a trained CNN learns on, from its own training texts and from variants of them.

Only the word vectors move. That draws synonyms together, where moving the filters too would cost accuracy.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch

from attacks.engine.classes import find_class
from attacks.engine.text.words import digest, split_words
from attacks.engine.victims.cnn.network import Network, batch_of
from attacks.engine.victims.cnn.training import BATCH, EPOCHS, fit
from attacks.engine.victims.cnn.victim import Cnn
from attacks.errors import InputError
from attacks.progress import ReportProgress

TEXTS_SEEN = 20_000  # a smaller training set gets more epochs, up to as many as in plain training
LEARNING_RATE = 8e-3
STEPS_BETWEEN_COPIES = 16  # of the model, for the adversary to attack; fewer if an epoch is shorter

Adversary = Callable[[Cnn, str, int], Sequence[str]]  # (the model so far, a training text, its class) -> variants


class Hardened(NamedTuple):
    cnn: Cnn
    variants: int  # trained on, each counted once
    right_before: np.ndarray  # [held-out texts]
    right_after: np.ndarray


def harden_cnn(
    plain: Cnn,
    texts: Sequence[str],
    labels: Sequence[str],
    adversary: Adversary,
    *,
    seed: int = 0,
    progress: ReportProgress = lambda done, total: None,
) -> Hardened:
    """The texts that `plain` was not trained on stay held out: the adversary never sees one, and no variant is one."""
    numbers = {label: find_class(label, plain.labels, "plain") for label in set(labels)}
    classes = [numbers[label] for label in labels]
    digests = [digest(text) for text in texts]
    is_held = np.array([not plain.trained_on(each) for each in digests])
    if is_held.all() or not is_held.any():
        share = "none" if is_held.all() else "all"
        raise InputError(f"The victim was trained on {share} of these texts. Give the data set that it learnt from.")
    training, held_out = (np.flatnonzero(mask).tolist() for mask in (~is_held, is_held))
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        lesson = _Lesson(
            plain, [(texts[i], classes[i]) for i in training], adversary, forbidden={digests[i] for i in held_out}
        )
        epochs, rng = min(EPOCHS, math.ceil(TEXTS_SEEN / len(training))), np.random.default_rng(seed)
        for step, steps in fit(lesson.network, lesson.tokens, lesson.loss, epochs, rng, LEARNING_RATE):
            progress(step, steps)
    cnn = lesson.copy_of_model()
    held_texts, truth = [texts[i] for i in held_out], [classes[i] for i in held_out]
    before, after = (model.logits(held_texts).argmax(axis=1) == truth for model in (plain, cnn))
    cnn.accuracy = float(after.mean())
    return Hardened(cnn, len(lesson.variants), before, after)


class _Lesson:
    def __init__(self, plain: Cnn, examples: list[tuple[str, int]], adversary: Adversary, forbidden: set[int]) -> None:
        self._plain, self._examples, self._adversary, self._forbidden = plain, examples, adversary, forbidden
        self.network = Network.from_weights(plain.weights).requires_grad_(False)
        self.network.embedding.requires_grad_(True)
        self.tokens = [self._encode(text) for text, _ in examples]
        self.variants: set[int] = set()  # their digests
        self._steps, self._attacked = 0, plain

    def copy_of_model(self) -> Cnn:
        plain = self._plain
        return Cnn(self.network.weights(), plain.vocabulary, plain.labels, np.array(list(plain.training_digests)))

    def loss(self, batch: np.ndarray) -> torch.Tensor:
        if self._steps % min(STEPS_BETWEEN_COPIES, math.ceil(len(self.tokens) / BATCH)) == 0:
            self._attacked = self.copy_of_model()
        self._steps += 1
        found = [(index, variant) for index in batch for variant in self._variants_of(index)]
        tokens = [*(self.tokens[index] for index in batch), *(self._encode(variant) for _, variant in found)]
        targets = torch.tensor([self._examples[index][1] for index in (*batch, *(index for index, _ in found))])
        return torch.nn.functional.cross_entropy(self.network(batch_of(tokens)), targets)

    def _variants_of(self, index: int) -> list[str]:
        """One swap can turn a short training text into a held-out one."""
        found = {digest(variant): variant for variant in self._adversary(self._attacked, *self._examples[index])}
        allowed = [key for key in found if key not in self._forbidden]
        self.variants.update(allowed)
        return [found[key] for key in allowed]

    def _encode(self, text: str) -> np.ndarray:
        return self._plain.vocabulary.encode(split_words(text))
