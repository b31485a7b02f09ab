"""Finds the neighbours beside which a synonym will not do: "good luck" is never "decent luck"."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from attacks.engine.text import Text

_MIN_USES = 4  # of a pair, to say anything about it
_EXPECTED = 6  # uses of the synonym beside this neighbour that its frequency predicts, for their absence to count
_SHORTFALL = 0.08  # of the predicted uses, below which the synonym counts as absent
_FIXED = 100  # times as often as by chance, for a pair to be a fixed phrase
_BOUND = 0.1  # or this share of the neighbour's uses, which is all that a very frequent word can reach
_DEGREE = {"very", "too", "as", "no", "only", "pretty", "how"}  # "very good" does not license "very superb"
_TYPICAL = 0.3  # of a word's uses, for a neighbour to be part of how the word is used


class Frames:
    def __init__(self, texts: Iterable[str]) -> None:
        self._counts = Counter[str]()
        self._sides: tuple[dict[str, Counter[str]], ...] = (defaultdict(Counter), defaultdict(Counter))
        for text in map(Text, texts):
            self._counts.update(text.words)
            for word, (before, after) in zip(text.words, text.neighbours, strict=True):
                self._sides[0][word][before] += 1
                self._sides[1][word][after] += 1
        self._total = self._counts.total()

    def vetoes(self, word: str, synonym: str) -> list[list[str]]:
        """The words that `synonym` does not follow although `word` does, and those that it does not precede."""
        return [
            sorted(
                neighbour
                for neighbour, uses in side[word].items()
                if uses >= _MIN_USES and self._is_missing(word, synonym, neighbour, uses, side[synonym][neighbour])
            )
            for side in self._sides
        ]

    def _is_missing(self, word: str, synonym: str, neighbour: str, uses: int, synonym_uses: int) -> bool:
        if neighbour in ("a", "an"):  # these follow the sound, and are repaired
            synonym_uses = self._sides[0][synonym]["a"] + self._sides[0][synonym]["an"]
        share = uses / self._counts[word]
        expected = share * self._counts[synonym]
        binding = uses / self._counts[neighbour] if neighbour else 0
        is_fixed = binding >= min(_BOUND, _FIXED * self._counts[word] / self._total)
        is_telling = expected >= (1 if neighbour in _DEGREE else _EXPECTED) or is_fixed or share >= _TYPICAL
        return is_telling and synonym_uses < _SHORTFALL * expected
