"""Any Python callable, as a black box."""

import hashlib
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from attacks.engine.victims.base import Victim
from attacks.errors import InputError

_TRIAL_TEXTS = ["This is a text.", "Here is another one.", "Good, bad or neither?"]
_TINY = 1e-300


class FunctionVictim(Victim):
    """`function` maps a list of texts to a row of probabilities or logits each; a `labels` attribute names them."""

    def __init__(self, function: Callable[[list[str]], ArrayLike], labels: Sequence[str] | None = None) -> None:
        self._function = function
        try:
            trial = self._scores(_TRIAL_TEXTS)
        except Exception as error:
            raise InputError(f"The victim failed on a list of three short texts: {error}", "victim") from error
        adds_up = any(np.allclose(trial.sum(axis=1), whole, rtol=0.02) for whole in (1, 100))
        self._gives_probabilities = adds_up and bool((trial >= 0).all())
        names = getattr(function, "labels", range(trial.shape[1])) if labels is None else labels
        self.labels = [str(name) for name in names]
        if len(self.labels) != trial.shape[1]:
            raise InputError(f"The victim has {len(self.labels)} labels but gives {trial.shape[1]} scores.", "victim")
        self.fingerprint = hashlib.sha256(trial.round(4).tobytes()).hexdigest()[:16]

    def logits(self, texts: Sequence[str]) -> np.ndarray:
        scores = self._scores(texts)
        return np.log(np.maximum(scores, _TINY)) if self._gives_probabilities else scores

    def _scores(self, texts: Sequence[str]) -> np.ndarray:
        scores = np.asarray(self._function(list(texts)), dtype=np.float64)
        if scores.ndim != 2 or len(scores) != len(texts) or scores.shape[1] < 2:
            raise ValueError(f"it should return a row for each text and a column for each class, not {scores.shape}.")
        if not np.isfinite(scores).all():
            raise ValueError("it returned a score that is not a finite number.")
        return scores
