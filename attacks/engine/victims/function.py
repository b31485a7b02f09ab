"""Any Python callable, as a black box."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from attacks.engine.classes import infer_classes
from attacks.engine.remote.retries import patiently
from attacks.engine.victims.answers import Answer, AnswerReader, plain_answer
from attacks.engine.victims.black_box import TRIAL_TEXTS, BlackBox, fingerprint
from attacks.errors import InputError, Unusable

GLIMPSED_TEXTS = 50


class DataGlimpse(NamedTuple):
    """Some texts of the data and all its labels, from which to learn the classes of a function that lists none."""

    texts: Sequence[str] = ()
    labels: Collection[str] = ()


class FunctionVictim(BlackBox):
    """`function` maps a list of texts to a class, or to scores, for each. A `labels` attribute lists its classes."""

    def __init__(
        self,
        function: Callable[[list[str]], Any],
        labels: Sequence[str] | None = None,
        glimpse: Callable[[], DataGlimpse] = DataGlimpse,
    ) -> None:
        super().__init__()
        self._function = function
        labels = getattr(function, "labels", None) if labels is None else labels
        try:
            trial = self._answers(TRIAL_TEXTS)
            self.labels = self._find_labels(trial, glimpse) if labels is None else [str(name) for name in labels]
            self._reader = AnswerReader(trial, self.labels)
            self.try_out()
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"The victim failed on a list of short texts: {error}", "victim") from error
        self.gives = self._reader.gives
        scores = self._reader.trial_scores.round(4).tobytes()
        name = getattr(function, "__qualname__", type(function).__qualname__)
        # Scores tell models apart, if they come out the same in every worker.
        self.known_by_name_alone = not scores or self.wavers
        self.fingerprint = fingerprint(repr([name, self.labels]).encode() if self.known_by_name_alone else scores)

    def ask(self, texts: Sequence[str]) -> np.ndarray:
        return self._reader.logits(self._answers(texts))

    def _answers(self, texts: Sequence[str]) -> list[Answer]:
        def call() -> Any:
            return patiently(lambda: self._function(list(texts)), who="The victim")

        try:
            answers = call()
        except Unusable:
            raise
        except Exception:  # a function that calls a service may report a passing fault in a way of its own
            answers = call()
        answers = [] if isinstance(answers, str | dict) else list(answers)
        if len(answers) != len(texts):
            raise ValueError("it should take a list of texts, and return a class or a row for each text.")
        return [plain_answer(answer) for answer in answers]

    def _find_labels(self, trial: list[Answer], glimpse: Callable[[], DataGlimpse]) -> list[str]:
        for answer in trial:
            if isinstance(answer, dict):
                return sorted(answer)
            if isinstance(answer, np.ndarray):
                return [str(number) for number in range(len(answer))]
        texts, labels = glimpse()
        answers = trial + (self._answers(texts) if texts else [])
        return infer_classes({answer for answer in answers if isinstance(answer, str) and answer}, labels)
