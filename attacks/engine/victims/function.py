"""Any Python callable, as a black box."""

import hashlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from attacks.engine.gives import Gives
from attacks.engine.victims.base import Victim, one_hot
from attacks.errors import InputError

_TRIAL_TEXTS = ["This is a text.", "Here is another one.", "Good, bad or neither?"]
_TINY = 1e-300


class FunctionVictim(Victim):
    """`function` maps a list of texts to a class, or a row of scores, for each; a `labels` attribute names them."""

    def __init__(self, function: Callable[[list[str]], Any], labels: Sequence[str] | None = None) -> None:
        self._function = function
        try:
            trial = self._answers(_TRIAL_TEXTS)
        except Exception as error:
            raise InputError(f"The victim failed on a list of three short texts: {error}", "victim") from error
        labels = getattr(function, "labels", None) if labels is None else labels
        if trial.ndim == 1:
            self.labels = [str(name) for name in (sorted(set(trial)) if labels is None else labels)]
            self.gives = Gives.LABELS
            self.fingerprint = hashlib.sha256(repr(trial.tolist()).encode()).hexdigest()[:16]
            return
        adds_up = any(np.allclose(trial.sum(axis=1), whole, rtol=0.02) for whole in (1, 100))
        self._gives_probabilities = adds_up and bool((trial >= 0).all())
        if self._gives_probabilities and (np.count_nonzero(trial, axis=1) == 1).all():
            self.gives = Gives.LABELS
        self.labels = [str(name) for name in (range(trial.shape[1]) if labels is None else labels)]
        if len(self.labels) != trial.shape[1]:
            raise InputError(f"The victim has {len(self.labels)} labels but gives {trial.shape[1]} scores.", "victim")
        self.fingerprint = hashlib.sha256(trial.round(4).tobytes()).hexdigest()[:16]

    def logits(self, texts: Sequence[str]) -> np.ndarray:
        answers = self._answers(texts)
        if answers.ndim == 1:
            numbers = {str(number): number for number in range(len(self.labels))}
            numbers |= {name: number for number, name in enumerate(self.labels)}
            return one_hot([numbers.get(answer) for answer in answers], len(self.labels))
        return np.log(np.maximum(answers, _TINY)) if self._gives_probabilities else answers

    def _answers(self, texts: Sequence[str]) -> np.ndarray:
        """[texts] class names, or [texts, classes] scores."""
        answers = np.asarray(self._function(list(texts)))
        if answers.shape == (len(texts),) and answers.dtype.kind != "f":
            return answers.astype(str)
        scores = answers.astype(np.float64)
        if scores.ndim != 2 or len(scores) != len(texts) or scores.shape[1] < 2:
            raise ValueError(f"it should return a row for each text and a column for each class, not {scores.shape}.")
        if not np.isfinite(scores).all():
            raise ValueError("it returned a score that is not a finite number.")
        return scores
