"""Swaps that keep a word's meaning."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np

from attacks.engine.candidates.base import Lexicon
from attacks.engine.constraints.base import SwapConstraint
from attacks.engine.gives import Gives
from attacks.engine.language.vectors import unit
from attacks.engine.text.english import antonyms
from attacks.engine.text.spans import Candidates, SplitText
from attacks.engine.victims.base import Victim
from attacks.errors import InputError


class NoAntonyms(SwapConstraint):
    def allows_swap(self, text: SplitText, position: int, word: str) -> bool:
        return word not in antonyms().get(text.words[position], ())


class EmbeddingDistance(SwapConstraint):
    """In the lexicon's vectors if it has any, and else in the victim's."""

    synonyms_only = True

    def __init__(self, embed: Callable[[Sequence[str]], np.ndarray], min_cosine: float) -> None:
        self.embed = embed
        self.min_cosine = min_cosine

    @classmethod
    def create(cls, victim: Victim, lexicon: Lexicon, *settings: Any) -> Self:
        if lexicon.vectors is None and victim.gives < Gives.GRADIENTS:
            raise InputError("embedding-distance needs word vectors: use a vector file as the lexicon.", "constraints")
        return cls(lexicon.vectors.embed if lexicon.vectors else victim.embed, *settings)

    def filter(self, text: SplitText, candidates: Candidates) -> Candidates:
        kept: Candidates = {}
        for at, words in candidates.items():
            old, *new = unit(self.embed([text.words[at], *words]))
            kept[at] = [word for word, vector in zip(words, new, strict=True) if old @ vector >= self.min_cosine]
        return kept
