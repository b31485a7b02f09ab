"""Finds out what the tasks in a file of answers measure."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from annotation.analysis.values import is_yes_or_no
from annotation.questions.measures import MOST_POINTS, Measure
from annotation.questions.ready_made import READY_MADE, STANDARD
from annotation.stats.scales import SHARE, Level, Scale
from attacks.errors import InputError
from attacks.formats import cells
from attacks.formats.headers import header_key

MOST_TASKS = 200
_UNNAMED = "similarity"
_READY = {m.key: m for question in sorted(READY_MADE.values(), key=lambda q: q.code) for m in question.measures}


class TaskNames:
    """A task may have any name. Its scale is the one known or stated for it, or else the one that its values fit."""

    def __init__(self, known: Sequence[Measure]) -> None:
        self.titles: dict[str, str] = {}  # of those that the file words; the others go by their keys
        self._known = {measure.key: measure for measure in known}
        self._stated: dict[str, Scale] = {}
        self._spellings = {header_key(key): key for key in _READY}

    def key(self, cell: str, stated: Scale | None) -> str:
        """Our own export states each scale and spells each key one way. Elsewhere "Line-up" and "lineup" are one."""
        if stated:
            self._stated.setdefault(cell, stated)
        if stated or cell in self._known:
            return cell
        name = cells.name(cell, "task") if cell else _UNNAMED
        return self._spellings.setdefault(header_key(name), name)

    def measures(self, values: Mapping[str, Sequence[str]], scale: Scale) -> list[Measure]:
        """In an order that does not depend on the rows'. `values` holds each task's different cells."""
        if len(met := values.keys() - self._known.keys()) > MOST_TASKS:
            raise InputError(f"The file names {len(met):,} tasks; the limit is {MOST_TASKS}.", "file")
        in_order = [*(key for key in _READY if key in met), *sorted(met - _READY.keys())]
        return [*self._known.values(), *(self._measure(key, values[key], scale) for key in in_order)]

    def _measure(self, key: str, values: Sequence[str], of_ratings: Scale) -> Measure:
        title = self.titles.get(key, key)
        plain = Measure(
            key=key, title=title, name=title, question=title, level="interval" if key in self._stated else "nominal"
        )
        measure = _READY.get(key, plain)
        is_rating = measure.is_rating if key in STANDARD else not all(map(is_yes_or_no, values))
        scale = self._stated.get(key) or (of_ratings if is_rating else SHARE)
        if scale == SHARE and key != _UNNAMED:
            return plain if measure.is_rating else measure
        fitting = measure if measure.is_rating else plain  # a ready-made name on such a scale is another question
        level: Level = "ordinal" if scale.width < MOST_POINTS or key not in self._stated else "interval"
        return replace(fitting, low=scale.low, high=scale.high, level=level)
