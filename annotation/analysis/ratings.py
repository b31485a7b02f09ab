"""Reads answers from a table: our own export, or ratings gathered elsewhere."""

import unicodedata
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import IO, NamedTuple

import numpy as np

from annotation.analysis.answers import AnswerTable
from annotation.questions import MEANING_TASK, TASKS, Task
from annotation.stats.estimates import FIVE_POINTS, Scale
from annotation.terms import IDENTICAL_PAIR, INSTRUCTED_CHECK, ORIGINAL, PRACTICE
from attacks.errors import InputError
from attacks.formats import cells, limits
from attacks.formats.file_options import FileOptions
from attacks.formats.formulas import unguard
from attacks.formats.tables import Problem, Row, header_key, open_table

ROLES = {
    "rater": ["rater", "rater_id", "volunteer", "annotator", "annotator_id", "participant", "worker_id", "judge"],
    "source": ["source", "source_id", "text_id", "item", "item_id"],
    "method": ["method", "attack", "system", "condition"],
    "value": ["value", "rating", "score", "answer", "response"],
    **{role: [role] for role in ("task", "excluded", "kind", "check", "practice", "stratum", "simulated", "study")},
}
MAIN_ROLES = ["rater", "source", "method", "task", "value"]
# As R, pandas, databases and spreadsheets write it.
_MISSING = {"", "na", "n/a", "nan", "null", "#n/a", "#ref!", "#value!", "#div/0!", "#name?"}
_YES = {"true", "t", "yes", "y", "x", "1", "1.0", "excluded", "wahr", "vrai", "verdadero"}
_NO = {"false", "f", "no", "n", "0", "0.0", "falsch", "faux", "falso", *_MISSING}
_NOT_DATA = {"check", INSTRUCTED_CHECK, IDENTICAL_PAIR, PRACTICE}


@dataclass(frozen=True)
class RatingFileOptions(FileOptions):
    COLUMNS = {role: role.capitalize() for role in MAIN_ROLES}


class Ratings(NamedTuple):
    table: AnswerTable
    simulated: bool
    problems: list[Problem]  # rows without a rater, source, method or value


class _Numbering(dict[str, int]):
    def __missing__(self, name: str) -> int:
        self[name] = len(self)
        return self[name]


def read_ratings(
    file: IO[bytes],
    *,
    scale: Scale = FIVE_POINTS,
    options: RatingFileOptions | None = None,
    methods: Sequence[str] = (),
) -> Ratings:
    """A row with a gap is left out and listed. A value that makes no sense stops everything: the rest is suspect too.

    `methods`, where they are known, come first in the table and keep their exact names.
    """
    raters, sources, method_numbers = _Numbering(), _Numbering(), _Numbering()
    known, spellings = [*methods, ORIGINAL], {ORIGINAL: ORIGINAL}
    codes, values, simulated = array("q"), array("d"), False
    studies = set()
    options = options or RatingFileOptions()
    with open_table(file, ROLES, required=["rater", "source", "method", "value"], options=options) as table:
        needed = [role for role in MAIN_ROLES if role in table.columns]
        for row in table:
            try:
                if _is_check_or_practice(row):
                    continue
                if gap := next((role for role in needed if _is_missing(row[role], known)), None):
                    table.leave_out(row.line, f"The {gap} is missing.")
                    continue
                task = _task(row["task"]) if "task" in needed else MEANING_TASK
                values.append(_value(row["value"], task, scale))
                if (method := unguard(row["method"])) not in known:
                    method = cells.name(method, "method")
                    method = spellings.setdefault(cells.keyword(method), method)
                codes.extend((task.code, method_numbers[method]))
                codes.extend((raters[_identifier(row["rater"])], sources[_identifier(row["source"])]))
                codes.extend((cells.keyword(row["stratum"]) != "other", _flag(row, "excluded")))
                studies.add(row["study"].strip())
                simulated = simulated or _flag(row, "simulated")
            except InputError as error:
                raise InputError(f"Line {row.line}: {error}", "file") from None
    if len(studies) > 1:
        raise InputError(
            "The column “study” names several studies. Analyse one at a time, or remove that column to pool them "
            "if their raters and sources are numbered alike."
        )
    others = sorted(method_numbers.keys() - known)  # so that the order of the rows changes nothing
    if len(others) > limits.METHODS:
        raise InputError(f"The file names {len(others):,} methods; the limit is {limits.METHODS}.", "file")

    tasks, method_codes, rater_codes, source_codes, shared, excluded = np.array(codes).reshape(-1, 6).T
    names = [*methods, *others, ORIGINAL]
    answers = AnswerTable(
        tasks_asked=[name for name, task in TASKS.items() if task.code in tasks],
        method_names=names,
        tasks=tasks,
        methods=np.array([names.index(name) for name in method_numbers], dtype=np.int64)[method_codes],
        raters=rater_codes,
        sources=source_codes,
        values=np.array(values),
        shared=shared.astype(bool),
        excluded=excluded.astype(bool),
        rating_scale=scale,
    )
    return Ratings(answers, simulated, table.problems)


def _is_missing(cell: str, names: list[str]) -> bool:
    return cells.keyword(cell) in _MISSING and cell not in names


def _is_check_or_practice(row: Row) -> bool:
    named = cells.keyword(row["kind"]) in _NOT_DATA or cells.keyword(row["task"]) in _NOT_DATA
    return named or _flag(row, "check") or _flag(row, "practice")


@lru_cache(maxsize=4096)
def _identifier(cell: str) -> str:
    """An identifier is a number or a code or, for a source, perhaps the whole text."""
    plain = unicodedata.normalize("NFKC", cell).strip()
    return cells.name(plain, "identifier") if len(plain) <= limits.NAME_CHARACTERS else plain


def _task(cell: str) -> Task:
    if task := TASKS.get(cell) or TASKS.get(header_key(cell)):
        return task
    raise InputError(f"There is no task “{cell[:40]}”. The tasks are: {', '.join(TASKS)}.")


def _value(cell: str, task: Task, stated: Scale) -> float:
    if not task.is_rating:
        return _yes_or_no(cell, f"A value for the task “{task.name}” must be 1 or 0")
    scale = stated if task is MEANING_TASK else task.scale
    value = cells.number(cell, "rating")
    if value is None or not scale.low <= value <= scale.high:
        raise InputError(
            f"The rating {cell.strip()[:40]} is not on the scale from {scale.low:g} to {scale.high:g}. "
            "Correct it, or state the scale, as in --scale 1 7."
        )
    return value


def _flag(row: Row, role: str) -> bool:
    return bool(row[role]) and _yes_or_no(row[role], f"The column “{role}” must say true or false")


def _yes_or_no(cell: str, rule: str) -> bool:
    word = cells.keyword(cell)
    if word not in _YES and word not in _NO:
        raise InputError(f"{rule}, not “{cell[:40]}”.")
    return word in _YES
