"""Turns the rows of a table of ratings into columns of numbers."""

import unicodedata
from array import array
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import TypeVar

import numpy as np

from annotation.analysis.answers import AnswerTable
from annotation.analysis.rating_columns import (
    MAIN_ROLES,
    NESTED,
    OWN_EXPORT,
    entries,
    figures_of,
    flag,
    is_missing,
    stated_share,
    why_no_answer,
)
from annotation.analysis.task_names import TaskNames
from annotation.analysis.values import Values
from annotation.questions.measures import Measure
from annotation.stats.distributions import Codes, Floats
from annotation.stats.scales import Scale
from annotation.terms import ORIGINAL
from attacks.errors import InputError
from attacks.formats import cells, limits
from attacks.formats.formulas import unguard
from attacks.formats.tables import Row, Table

ONLY_METHOD = "all"
_CODES_A_ROW = 9

Key = TypeVar("Key", bound=Hashable)


class _Numbering(dict[Key, int]):
    def __missing__(self, name: Key) -> int:
        self[name] = len(self)
        return self[name]


class _Identifiers(dict[str, int]):
    """Numbers raters or sources. People who type their own name or code do not always type it alike."""

    def __init__(self) -> None:
        self.respelt: list[str] = []
        self._numbers = _Numbering[str]()
        self._first_spellings: dict[str, str] = {}

    def __missing__(self, cell: str) -> int:
        name = _identifier(cell)
        if (first := self._first_spellings.setdefault(cells.keyword(name), name)) != name:
            self.respelt.append(f"“{name[:40]}” as “{first[:40]}”")
        self[cell] = self._numbers[first]
        return self[cell]


class RatingRows:
    """One pass over a table, which numbers what it finds in each column."""

    def __init__(self, table: Table, methods: Sequence[str], measures: Sequence[Measure]) -> None:
        self.simulated = self.provisional = False
        self._table = table
        self._known = [*methods, ORIGINAL]
        self._needed = [role for role in MAIN_ROLES if role in table.columns]
        self._spellings = {ORIGINAL: ORIGINAL}
        self._raters, self._sources = _Identifiers(), _Identifiers()
        self._methods, self._variants = _Numbering[str](), _Numbering[tuple[str, str, str]]()
        self._shares = _Numbering[float]()
        self._tasks = TaskNames(measures)
        self._values = _Numbering[tuple[str, str]]()  # by task and cell
        self._first_lines: dict[int, int] = {}  # of each of those
        self._codes = array("q")
        self._studies: set[str] = set()

        for header in [name for name in table.unused if name.startswith(NESTED)]:
            table.also_read(header, header)
        set_aside: Counter[str] = Counter()
        for row in table:
            try:
                if reason := why_no_answer(row, table):
                    set_aside[reason] += 1
                else:
                    self._add(row)
            except InputError as error:
                raise InputError(f"Line {row.line}: {error}", "file") from None
        table.notes += [f"Rows left out {reason}: {count:,}." for reason, count in set_aside.items()]
        if respelt := self._raters.respelt + self._sources.respelt:
            table.notes.append(
                f"Names that differ only in case or a full stop were read as one: {', '.join(respelt[:10])}."
            )
        if len(self._studies) > 1:
            raise InputError(
                "The column “study” names several studies. Analyse one at a time, or remove that column to pool them "
                "if their raters and sources are numbered alike."
            )

    def _add(self, row: Row) -> None:
        if gap := next((role for role in self._needed if is_missing(row[role], self._known)), None):
            self._table.leave_out(row.line, f"The {gap} is missing.")
            return
        if (method := unguard(row["method"]) or ONLY_METHOD) not in self._known:
            method = cells.name(method, "method")
            method = self._spellings.setdefault(cells.keyword(method), method)
        rater = self._raters[row["rater"]] if row["rater"] else len(self._codes) // _CODES_A_ROW
        original, adversarial = row.get("original", ""), row.get("adversarial", "")
        variant = self._variants[row["variant"], original, adversarial]
        about = self._methods[method], rater, self._sources[row["source"] or original], variant
        stratum = cells.keyword(row["stratum"]) != "other", self._shares[stated_share(row["shared_share"])]
        excluded = flag(row, "excluded")
        for turn, (task, cell, scale) in enumerate(figures_of(row, self._table)):
            value = self._values[self._tasks.key(task, scale), cell]
            self._first_lines.setdefault(value, row.line)
            self._codes.extend((value, *about, *stratum, excluded, turn == 0))
        if row[OWN_EXPORT] and row["task"] not in self._tasks.titles:
            options = {key: f"{row['task']}: {words}" for key, words in entries(row, "options").items()}
            self._tasks.titles |= {row["task"]: row["task"]} | options
        self._studies.add(row["study"].strip())
        self.simulated = self.simulated or flag(row, "simulated")
        self.provisional = self.provisional or flag(row, "provisional")

    @property
    def texts(self) -> list[tuple[str, str]]:
        return [(unguard(original), unguard(adversarial)) for _, original, adversarial in self._variants]

    def answers(self, scale: Scale, words: Sequence[str]) -> tuple[AnswerTable, Codes]:
        """The answers, and the variant that each is about."""
        others = sorted(self._methods.keys() - self._known)  # so that the order of the rows changes nothing
        if len(others) > limits.METHODS:
            raise InputError(f"The file names {len(others):,} methods; the limit is {limits.METHODS}.", "file")
        names = [*self._known[:-1], *others, ORIGINAL]
        values, methods, raters, sources, variants, shared, shares, excluded, first = (
            np.array(self._codes).reshape(-1, _CODES_A_ROW).T
        )
        by_task = defaultdict(list)
        for task, cell in self._values:
            by_task[task].append(cell)
        measures = self._tasks.measures(by_task, scale)
        places = {measure.key: place for place, measure in enumerate(measures)}
        return AnswerTable(
            measures_asked=measures,
            method_names=names,
            measures=np.array([places[task] for task, _ in self._values], dtype=np.int64)[values],
            methods=np.array([names.index(name) for name in self._methods], dtype=np.int64)[methods],
            raters=raters,
            sources=sources,
            values=self._numbers(measures, by_task, words)[values],
            shared=shared.astype(bool),
            shared_share=np.array(list(self._shares), dtype=float)[shares],
            excluded=excluded.astype(bool),
            first=first.astype(bool),
        ), variants

    def _numbers(self, measures: list[Measure], by_task: dict[str, list[str]], words: Sequence[str]) -> Floats:
        numbers, notes = np.empty(len(self._values)), []
        for measure in measures:
            values = Values([] if measure.level == "nominal" else by_task[measure.key], measure.scale, words)
            for cell in by_task[measure.key]:
                code = self._values[measure.key, cell]
                try:
                    numbers[code] = values.of(cell, measure)
                except InputError as error:
                    raise InputError(f"Line {self._first_lines[code]}: {error}", "file") from None
            notes += values.notes()
        self._table.notes += dict.fromkeys(notes)
        return numbers


def _identifier(cell: str) -> str:
    """An identifier is a number or a code or, for a source, perhaps the whole text."""
    plain = unicodedata.normalize("NFKC", cell).strip()
    return cells.name(plain, "identifier") if len(plain) <= limits.NAME_CHARACTERS else plain
