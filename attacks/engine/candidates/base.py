"""Where replacement words come from."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Self

from attacks.engine.language.vectors import WordVectors
from attacks.engine.text.spans import Candidates, SplitText
from attacks.engine.victims.base import Victim


class Lexicon(ABC):
    vectors: WordVectors | None = None  # the attacker's own, if the candidates come from any
    is_inflected = False  # its candidates already have the form of the word that they replace

    @classmethod
    def create(cls, victim: Victim) -> Self:
        return cls()

    @abstractmethod
    def candidates(self, text: SplitText, positions: Sequence[int]) -> Candidates:
        """Single folded words for any of the positions, never the word that already stands there."""
