"""Finds the neighbours beside which a synonym will not do: "good luck" is never "decent luck"."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from attacks.engine.text.spans import SplitText

_Side = dict[str, Counter[str]]  # word -> its neighbour on one side -> uses

_MIN_USES = 4  # of a pair, to say anything about it
_EXPECTED = 6  # uses of the synonym beside this neighbour that its frequency predicts, for their absence to count
_SHORTFALL = 0.08  # of the predicted uses, below which the synonym counts as absent
_FIXED = 100  # times as often as by chance, for a pair to be a fixed phrase
_BOUND = 0.1  # or this share of the neighbour's uses, which is all that a very frequent word can reach
_DEGREE = {"very", "too", "as", "no", "only", "pretty", "how"}  # "very good" does not license "very superb"
_TYPICAL = 0.3  # of a word's uses, for a neighbour to be part of how the word is used
_OPEN = 0.3  # of the uses predicted for all the synonyms together, from which a phrase is not fixed after all
_CLOSED = 0.15  # of those, below which it is fixed, however common its words
_GOVERNED = {"to", "of", "for", "with", "about", "at", "on", "from", "up", "out", "off"}  # "wait for", not "await for"
_FREE = {"", "and", "than", "absolutely", "truly", "incredibly", "movie", "movies", "acting", "script"}  # in no idiom
_ARTICLES = ("a", "an")  # these follow the sound, and are repaired


class Frames:
    def __init__(self, texts: Iterable[str]) -> None:
        self._counts = Counter[str]()
        self._sides: tuple[_Side, ...] = (defaultdict(Counter), defaultdict(Counter))
        for text in map(SplitText, texts):
            self._counts.update(text.words)
            for word, (before, after) in zip(text.words, text.neighbours, strict=True):
                self._sides[0][word][before] += 1
                self._sides[1][word][after] += 1
        self._total = self._counts.total()

    def vetoes(self, word: str, synonyms: Sequence[str]) -> dict[str, list[list[str]]]:
        """For each synonym, the words that it does not follow although `word` does, and those it does not precede."""
        found: dict[str, list[list[str]]] = {synonym: [[], []] for synonym in synonyms}
        for number, side in enumerate(self._sides):
            for neighbour, uses in sorted(side[word].items()):
                if uses >= _MIN_USES:
                    for synonym in self._missing(word, synonyms, neighbour, side):
                        found[synonym][number].append(neighbour)
        return found

    def phrase_vetoes(self, word: str, sign: str, synonyms: Sequence[str]) -> dict[str, list[list[str]]]:
        """A phrase vouches for one side of its word, so only the other is judged."""
        return {
            synonym: [not_after, []] if sign == ">" else [[], not_before]
            for synonym, (not_after, not_before) in self.vetoes(word, synonyms).items()
        }

    def _missing(self, word: str, synonyms: Sequence[str], neighbour: str, side: _Side) -> list[str]:
        alike = _ARTICLES if neighbour in _ARTICLES else (neighbour,)
        uses = side[word][neighbour]
        share = uses / self._counts[word]
        seen = {synonym: sum(side[synonym][each] for each in alike) for synonym in synonyms}
        expected = {synonym: share * self._counts[synonym] for synonym in synonyms}
        binding = uses / self._counts[neighbour] if neighbour else 0
        is_fixed = binding >= min(_BOUND, _FIXED * self._counts[word] / self._total) or share >= _TYPICAL

        # A rare synonym's absence says little, so it is judged with the others: "badly written" licenses
        # "ineptly written", and the lack of "too awful" counts against "too lamentable".
        all_seen, all_expected = sum(seen.values()), sum(expected.values())
        is_open = all_seen >= max(_MIN_USES, _OPEN * all_expected)
        is_closed = all_expected >= _EXPECTED and all_seen < _CLOSED * all_expected
        if neighbour not in _FREE and (is_closed or (is_fixed and not is_open)):
            needed = 0
        else:
            needed = 1 if neighbour in _DEGREE or neighbour in _GOVERNED else _EXPECTED
        return [each for each in synonyms if expected[each] >= needed and seen[each] <= _SHORTFALL * expected[each]]
