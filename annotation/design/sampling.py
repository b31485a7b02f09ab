"""Which texts a study uses. They come in rows: one variant from each method, all of one source where possible."""

import heapq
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


class Sampler:
    def __init__(self, attacks: list[StudiedAttack], *, checks: int, seed: int) -> None:
        self.methods = len(attacks)
        self.scarcest = min((attack.method for attack in attacks), key=lambda method: method.successful)
        self._random = Random(seed)
        sources = sorted({source for attack in attacks for source in attack.successes})
        self._random.shuffle(sources)

        def scarcest_method(source: int) -> int:
            return min(len(attack.successes) for attack in attacks if source in attack.successes)

        shared = shared_sources(attacks)
        # Checks need sources of their own. Those of the richest methods are missed least.
        self.for_checks = heapq.nlargest(checks, sources, key=lambda s: (s not in shared, scarcest_method(s)))
        sources = [source for source in sources if source not in self.for_checks]
        self._shared = [source for source in sources if source in shared]
        self._others = [[s for s in sources if s in attack.successes and s not in shared] for attack in attacks]
        self.most_shared_rows = len(self._shared)
        self.most_rows = len(self._shared) + min(map(len, self._others))

    def rows(self, count: int, *, other_percent: int) -> list[VariantRow]:
        """Every method gets `count` texts, since otherwise no volunteer's list could be balanced."""
        kept_for_others = min(count * other_percent // 100, max(map(len, self._others)))
        paired = min(len(self._shared), count - kept_for_others)
        methods = range(self.methods)
        whole = [[Version(source, method, True) for method in methods] for source in self._shared[:paired]]
        columns = [self._unpaired(method, count - paired, spare=self._shared[paired:count]) for method in methods]
        mixed = [list(row) for row in zip(*columns, strict=True)]
        # Evenly interleaved, because a shorter task takes a stretch of the rows and needs both strata.
        spaced = [((index + 0.5) / len(rows), row) for rows in (whole, mixed) for index, row in enumerate(rows)]
        return [row for _, row in sorted(spaced, key=lambda entry: entry[0])]

    def _unpaired(self, method: int, count: int, spare: list[int]) -> list[Version]:
        """A method's other successes, made up with shared ones if it has too few."""
        versions = [Version(source, method, False) for source in self._others[method][:count]]
        versions += [Version(source, method, True) for source in spare[: count - len(versions)]]
        self._random.shuffle(versions)
        return versions
