"""The forms in which functions and JSON endpoints answer, and the logits that they stand for."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from attacks.engine.classes import named_class
from attacks.engine.gives import Gives
from attacks.engine.victims.base import one_hot

Answer = str | None | np.ndarray | dict[str, float]  # a class, no class, scores in order, or scores by name

_TINY = 1e-300


def plain_answer(answer: Any) -> Answer:
    """Raises ValueError for what is no classifier's answer about one text."""
    match answer.tolist() if hasattr(answer, "tolist") else answer:
        case None:
            return None
        case (str() | int()) as name:
            return str(name)
        case float() as number if number.is_integer():
            return str(int(number))
        case {"label": name} | [{"label": name}]:  # a pipeline's first choice, whose score says nothing of the others
            return str(name)
        case [{"label": _, "score": _}, *_] as choices:
            return {str(choice["label"]): float(choice["score"]) for choice in choices}
        case {"labels": names, "scores": scores}:
            return dict(zip(map(str, names), map(float, scores), strict=True))
        case Mapping() as scores:
            return {str(name): float(score) for name, score in scores.items()}
        case [_, _, *_] as row if (scores := np.array(row, dtype=np.float64)).ndim == 1:
            return scores
    raise ValueError("it should give a class, or a row with a column for each class.")


class AnswerReader:
    """Learns from a few answers whether a victim gives labels, probabilities or logits."""

    def __init__(self, trial: Sequence[Answer], labels: Sequence[str]) -> None:
        self._labels = labels
        rows = [self._row(answer) for answer in trial if isinstance(answer, dict | np.ndarray)]
        self.trial_scores = scores = np.array(rows).reshape(len(rows), len(labels))
        adds_up = any(np.allclose(scores.sum(axis=1), whole, rtol=0.02) for whole in (1, 100))
        self._are_probabilities = adds_up and bool((scores >= 0).all())
        is_one_hot = self._are_probabilities and (np.count_nonzero(scores, axis=1) == 1).all()
        self.gives = Gives.LABELS if is_one_hot else Gives.SCORES

    def logits(self, answers: Sequence[Answer]) -> np.ndarray:
        return np.array([self._logits(answer) for answer in answers])

    def _logits(self, answer: Answer) -> np.ndarray:
        if answer is None or isinstance(answer, str):
            return one_hot(named_class(answer or "", self._labels), len(self._labels))
        row = self._row(answer)
        if not self._are_probabilities:
            return row
        return np.log(np.maximum(row, _TINY)) if row.any() else one_hot(None, len(row))

    def _row(self, answer: np.ndarray | dict[str, float]) -> np.ndarray:
        if isinstance(answer, dict):
            scores = {named_class(name, self._labels): score for name, score in answer.items()}
            if None in scores:
                raise ValueError(f"it scored a class that is none of: {', '.join(self._labels)}.")
            answer = np.array([scores.get(number, 0.0) for number in range(len(self._labels))])
        if len(answer) != len(self._labels):
            raise ValueError(f"it has {len(self._labels)} labels but gives {len(answer)} scores.")
        if not np.isfinite(answer).all():
            raise ValueError("it returned a score that is not a finite number.")
        return answer
