"""Which texts a study uses. They come in rows: one variant from each method, all of one source where possible."""

import heapq
import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from random import Random
from statistics import fmean, median
from typing import NamedTuple, TypeVar

import numpy as np

from annotation.analysis.answers import Mask
from annotation.design.attempts import among
from annotation.design.successes import StudiedAttack, all_sources, shared_sources
from annotation.stats.distributions import Codes


class Version(NamedTuple):
    """A text to be: one method's variant of a source, or the source itself."""

    source: int  # its digest
    method: int | None
    shared: bool

    @property
    def original(self) -> "Version":
        return self._replace(method=None)


VariantRow = list[Version]
T = TypeVar("T")

EVEN_ENOUGH = 0.8  # a method with this share of the texts wanted sets the size for all, which keeps lists balanced
CANDIDATES_FOR_CHECKS = 200


class Sampler:
    """A scarce method's texts are in no row, since each task is to have as many of them as it can."""

    def __init__(self, attacks: list[StudiedAttack], *, checks: int, seed: int, first: Codes) -> None:
        self.methods = len(attacks)
        ample = {number: attack for number, attack in enumerate(attacks) if not attack.scarce}
        self.scarcest = min((attack.method for attack in ample.values()), key=lambda method: method.successful)
        apart = " and ".join(f"“{attack.method}”" for attack in attacks if attack.scarce)
        self.those_sharing = f"every method except {apart}" if apart else "every method"
        sources = all_sources(attacks)
        order = list(range(len(sources)))
        Random(seed).shuffle(order)
        shuffled, shared = np.array(order), among(sources, shared_sources(attacks))

        candidates = shuffled[:CANDIDATES_FOR_CHECKS]
        in_common = set(sources[candidates[shared[candidates]]].tolist())
        self.for_checks = _sources_for_checks(attacks, sources[candidates].tolist(), in_common, checks)
        free, early = ~among(sources, np.array(self.for_checks, np.int64)), among(sources, first)

        def drawn(wanted: Mask) -> list[int]:
            return sources[shuffled[(wanted & free)[shuffled]]].tolist()

        flipped = [among(sources, attack.successes.sources) for attack in attacks]
        self._shared = drawn(shared & early) + drawn(shared & ~early)
        self._others = {method: drawn(flipped[method] & ~shared) for method in ample}
        self.scarce_texts = [
            [Version(source, method, False) for source in drawn(flipped[method])]
            for method, attack in enumerate(attacks)
            if attack.scarce
        ]
        self.most_shared_rows = len(self._shared)
        self._supplies = [len(self._shared) + len(others) for others in self._others.values()]
        self.most_whole_rows = min(self._supplies)

    def row_count(self, wanted: int | None) -> int:
        possible = min(max(self._supplies), wanted or max(self._supplies))
        return min(possible, self.most_whole_rows) if self.most_whole_rows >= EVEN_ENOUGH * possible else possible

    def mean_texts(self, count: int) -> float:
        """How many texts a method has in that many rows, on average. Scarce methods aside."""
        return fmean(min(count, supply) for supply in self._supplies)

    def widths(self, count: int) -> Iterator[tuple[int, int]]:
        """For a task with that many rows: each number of variants that a row has, and how many rows have it."""
        ends = sorted(min(count, supply) for supply in (*self._supplies, *map(len, self.scarce_texts)))
        return ((len(ends) - index, end - start) for index, (start, end) in enumerate(pairwise([0, *ends])))

    def with_scarce_texts(self, rows: Iterable[VariantRow], *, backwards: bool = False) -> list[VariantRow]:
        columns = [texts[::-1] if backwards else texts for texts in self.scarce_texts]
        return [row + [texts[at] for texts in columns if at < len(texts)] for at, row in enumerate(rows)]

    def rows(self, count: int, *, other_percent: int) -> list[VariantRow]:
        """Every method gets `count` texts, or all that it has."""
        others = {method: self._other_count(method, count, other_percent) for method in self._others}
        paired = min(len(self._shared), count - max(others.values()))
        whole = [[Version(source, method, True) for method in others] for source in self._shared[:paired]]
        columns = [self._unpaired(method, count - paired, own, paired) for method, own in others.items()]
        return _interleaved(whole, [list(filter(None, row)) for row in zip(*columns, strict=True)])

    def _other_count(self, method: int, count: int, most_percent: int) -> int:
        """In proportion to all its successes, since answers that weigh alike give the narrowest interval."""
        supply = len(self._others[method])
        in_proportion = math.ceil(count * supply / max(1, supply + len(self._shared)))
        wanted = min(in_proportion, count * most_percent // 100)
        return min(supply, max(wanted, count - len(self._shared)))

    def _unpaired(self, method: int, count: int, others: int, paired: int) -> list[Version | None]:
        """That many of a method's other successes, made up with further shared ones, and then with gaps."""
        own = [Version(source, method, False) for source in self._others[method][:others]]
        spare = [Version(source, method, True) for source in self._shared[paired : paired + count - others]]
        gaps: list[Version | None] = [None] * (count - len(own) - len(spare))
        return _interleaved(own, spare, gaps)


def _interleaved(*parts: Sequence[T]) -> list[T]:
    """Evenly, because a shorter task takes a stretch of the rows and needs its share of each stratum."""
    spaced = [((index + 0.5) / len(part), entry) for part in parts for index, entry in enumerate(part)]
    return [entry for _, entry in sorted(spaced, key=lambda pair: pair[0])]


def _sources_for_checks(attacks: list[StudiedAttack], sources: list[int], shared: set[int], count: int) -> list[int]:
    """Everyone reads them, so they are of the shorter half. Those of the richest methods are missed least."""
    flipping = {source: [attack for attack in attacks if source in attack.successes] for source in sources}
    words = {source: flipping[source][0].successes[source].words for source in sources}
    middling = median(words.values())

    def dispensable(source: int) -> tuple[bool, bool, bool, int]:
        ample = not any(attack.scarce for attack in flipping[source])
        fewest = min(len(attack.successes) for attack in flipping[source])
        return ample, words[source] <= middling, source not in shared, fewest

    return heapq.nlargest(count, sources, key=dispensable)
