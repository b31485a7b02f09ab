"""Which texts a study uses. They come in rows: one variant from each method, all of one source where possible."""

import heapq
from collections.abc import Container, Iterable, Iterator
from itertools import pairwise
from random import Random
from typing import NamedTuple

from annotation.design.successes import StudiedAttack, shared_sources


class Version(NamedTuple):
    """A text to be: one method's variant of a source, or the source itself."""

    source: int  # its digest
    method: int | None
    shared: bool

    @property
    def original(self) -> "Version":
        return self._replace(method=None)


VariantRow = list[Version]

EVEN_ENOUGH = 0.8  # a method with this share of the texts wanted sets the size for all, which keeps lists balanced


class Sampler:
    """A scarce method's texts are in no row, since each task is to have as many of them as it can."""

    def __init__(self, attacks: list[StudiedAttack], *, checks: int, seed: int, first: Container[int] = ()) -> None:
        self.methods = len(attacks)
        ample = {number: attack for number, attack in enumerate(attacks) if not attack.scarce}
        self.scarcest = min((attack.method for attack in ample.values()), key=lambda method: method.successful)
        self._random = Random(seed)
        sources = sorted({source for attack in attacks for source in attack.successes})
        self._random.shuffle(sources)

        shared = shared_sources(attacks)

        def dispensable(source: int) -> tuple[bool, bool, int]:
            flipping = [attack for attack in attacks if source in attack.successes]
            fewest = min(len(attack.successes) for attack in flipping)
            return not any(attack.scarce for attack in flipping), source not in shared, fewest

        # Checks need sources of their own. Those of the richest methods are missed least.
        self.for_checks = heapq.nlargest(checks, sources, key=dispensable)
        sources = [source for source in sources if source not in self.for_checks]
        self._shared = sorted(
            (source for source in sources if source in shared), key=lambda source: source not in first
        )
        self._others = {m: [s for s in sources if s in a.successes and s not in shared] for m, a in ample.items()}
        self.scarce_texts = [
            [Version(source, method, False) for source in sources if source in attack.successes]
            for method, attack in enumerate(attacks)
            if attack.scarce
        ]
        self.most_shared_rows = len(self._shared)
        self._supplies = [len(self._shared) + len(others) for others in self._others.values()]
        self.most_whole_rows = min(self._supplies)

    def row_count(self, wanted: int | None) -> int:
        possible = min(max(self._supplies), wanted or max(self._supplies))
        return min(possible, self.most_whole_rows) if self.most_whole_rows >= EVEN_ENOUGH * possible else possible

    def widths(self, count: int) -> Iterator[tuple[int, int]]:
        """For a task with that many rows: each number of variants that a row has, and how many rows have it."""
        ends = sorted(min(count, supply) for supply in (*self._supplies, *map(len, self.scarce_texts)))
        return ((len(ends) - index, end - start) for index, (start, end) in enumerate(pairwise([0, *ends])))

    def with_scarce_texts(self, rows: Iterable[VariantRow], *, backwards: bool = False) -> list[VariantRow]:
        columns = [texts[::-1] if backwards else texts for texts in self.scarce_texts]
        return [row + [texts[at] for texts in columns if at < len(texts)] for at, row in enumerate(rows)]

    def rows(self, count: int, *, other_percent: int) -> list[VariantRow]:
        """Every method gets `count` texts, or all that it has."""
        kept_for_others = min(count * other_percent // 100, max(map(len, self._others.values())))
        paired = min(len(self._shared), count - kept_for_others)
        methods = list(self._others)
        whole = [[Version(source, method, True) for method in methods] for source in self._shared[:paired]]
        columns = [self._unpaired(method, count - paired, spare=self._shared[paired:count]) for method in methods]
        mixed = [list(filter(None, row)) for row in zip(*columns, strict=True)]
        # Evenly interleaved, because a shorter task takes a stretch of the rows and needs both strata.
        spaced = [((index + 0.5) / len(rows), row) for rows in (whole, mixed) for index, row in enumerate(rows)]
        return [row for _, row in sorted(spaced, key=lambda entry: entry[0])]

    def _unpaired(self, method: int, count: int, spare: list[int]) -> list[Version | None]:
        """A method's other successes, made up with shared ones if it has too few, and then with gaps."""
        versions: list[Version | None] = []
        versions += [Version(source, method, False) for source in self._others[method][:count]]
        versions += [Version(source, method, True) for source in spare[: count - len(versions)]]
        versions += [None] * (count - len(versions))
        self._random.shuffle(versions)
        return versions
