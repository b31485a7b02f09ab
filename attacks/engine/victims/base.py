"""What an attack may ask of a classifier."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from attacks.engine.gives import Gives
from attacks.engine.language.vectors import WordVectors
from attacks.engine.text.spans import Change, Changes, SplitText
from attacks.engine.victims.goal import Goal

_RULED_OUT = -50.0  # a logit whose probability rounds to nothing


class Victim(ABC):
    """A black box needs `labels`, `fingerprint` and `logits`. The rest makes attacks faster, or white-box."""

    labels: Sequence[str]
    fingerprint: str  # changes when the model does
    known_by_name_alone = False  # its fingerprint would not tell it from another of that name
    gives = Gives.SCORES
    is_costly = False  # worth a gradient to save some queries
    query_budget: int | None = None  # for each text, where the recipe sets none
    unknown_word = "unk"

    @abstractmethod
    def logits(self, texts: Sequence[str]) -> np.ndarray:
        """[texts, classes], by the plain model at full precision. Log-probabilities serve as well."""

    def predict(self, texts: Sequence[str]) -> np.ndarray:
        """[texts, classes] probabilities."""
        return softmax(self.logits(texts))

    def confirm(self, original: str, variant: str) -> np.ndarray:
        """The logits of a variant that seems to flip the original, by no short cut and from no cache."""
        return self.logits([variant])[0]

    def trained_on(self, digest: int) -> bool:
        return False

    def probe(self, text: SplitText) -> "Probe":
        return Probe(self, text)

    def embed(self, words: Sequence[str]) -> np.ndarray:
        """[words, dimensions], in the space of `Probe.gradient`."""
        raise NotImplementedError

    def word_vectors(self) -> WordVectors:
        """The whole words of the victim's vocabulary."""
        raise NotImplementedError


class Probe:
    """A victim bound to one text. It scores variants by any short cut, because a success is checked by `confirm`."""

    batch_size = 64  # variants between two looks at the clock

    def __init__(self, victim: Victim, text: SplitText) -> None:
        self.victim = victim
        self.text = text
        self.visible_words = len(text)  # those past the victim's window are never edited

    def original(self) -> np.ndarray:
        """The logits of the text as it stands, by no short cut."""
        return self.victim.logits([self.text.string])[0]

    def variants(self, variants: Sequence[Changes]) -> np.ndarray:
        """[variants, classes] logits."""
        return self.victim.logits([self.text.render(changes) for changes in variants])

    def swaps(self, base: Changes, positions: np.ndarray, words: Sequence[Change]) -> np.ndarray:
        """The logits of `base` with each one further swap."""
        return self.variants([{**base, at: word} for at, word in zip(positions.tolist(), words, strict=True)])

    def deletions(self, positions: np.ndarray) -> np.ndarray:
        """The logits of the original without each one word. The positions rise."""
        return self.swaps({}, positions, [""] * len(positions))

    def passages(self, passages: Sequence[str]) -> np.ndarray:
        """The logits of a few words of the text, each read as if there were no more."""
        return self.victim.logits(passages)

    def gradient(self, goal: Goal, changes: Changes, shift: np.ndarray | None = None) -> tuple[float, np.ndarray]:
        """A variant's margin, and its [words, dimensions] gradient, with `shift` added to the words' vectors."""
        raise NotImplementedError


def one_hot(number: int | None, classes: int) -> np.ndarray:
    """The logits that stand for a bare label. An answer that names no class is a row of NaN."""
    return np.full(classes, np.nan) if number is None else np.where(np.arange(classes) == number, 0, _RULED_OUT)


def winners(scores: np.ndarray) -> list[int | None]:
    """The class of each of [texts, classes], if it has one."""
    return [None if np.isnan(row[0]) else int(row.argmax()) for row in scores]


def softmax(logits: np.ndarray) -> np.ndarray:
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True), dtype=np.float64)
    return weights / weights.sum(axis=-1, keepdims=True)
