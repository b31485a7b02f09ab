"""Reads answers from a table: our own export, or ratings gathered elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import IO, NamedTuple

import numpy as np

from annotation.analysis.answers import AnswerTable, distinct
from annotation.analysis.rating_columns import MAIN_ROLES, OWN_EXPORT, ROLES, TEXT_ROLES
from annotation.analysis.rating_rows import ONLY_METHOD, RatingRows
from annotation.questions.measures import Measure
from annotation.stats.distributions import Codes
from annotation.stats.scales import FIVE_POINTS, Scale
from attacks.engine.options import Option
from attacks.errors import InputError
from attacks.formats import cells
from attacks.formats.file_options import FileOptions
from attacks.formats.headers import header_key
from attacks.formats.tables import MissingColumns, Table, open_table


@dataclass(frozen=True)
class RatingFileOptions(FileOptions):
    COLUMNS = {role: role.capitalize() for role in [*MAIN_ROLES, "variant", "status", *TEXT_ROLES]}

    words: str | None = Option(
        str,
        "Words",
        'The ratings in words, lowest first, as in "Bad,Fair,Very good".',
        unset="the usual ones of agreement",
    ).as_field()
    keep_repeats: bool = Option(
        bool, "Keep repeats", "Count each of a rater's answers on one source and method.", default=False
    ).as_field()

    @property
    def word_list(self) -> list[str]:
        return cells.typed_names(self.words or "")


class Ratings(NamedTuple):
    answers: AnswerTable
    simulated: bool
    provisional: bool
    table: Table  # tells how the file was read
    variants: Codes  # of each answer: places in `texts`
    texts: list[tuple[str, str]]  # originals and their variants; empty strings unless they were asked for


def read_ratings(
    file: IO[bytes],
    options: RatingFileOptions,
    scale: Scale = FIVE_POINTS,
    methods: Sequence[str] = (),
    measures: Sequence[Measure] = (),
    *,
    with_texts: bool = False,
) -> Ratings:
    """A row with a gap is left out and listed. A value that makes no sense stops everything: the rest is suspect too.

    `methods` and `measures`, where they are known, come first in the table and keep their exact names.
    """
    roles, naming = (TEXT_ROLES | ROLES, list(TEXT_ROLES)) if with_texts else (ROLES, ["source"])
    try:
        with open_table(file, roles, required=[*naming, "value"], options=options) as table:
            rows = RatingRows(table, methods, measures)
    except MissingColumns as error:
        raise InputError(
            f"{error} {error.switches} The table needs one row for each answer, with the columns rater, "
            f"{', '.join(naming)}, method and value. A wide one, with a column for each text or rater, must be "
            "reshaped first.",
            "file",
        ) from None
    answers, variants = rows.answers(scale, options.word_list)
    if "rater" in table.columns and OWN_EXPORT not in table.columns and not options.keep_repeats:
        answers, variants = _merge_repeats(answers, variants, table, options)
    _check_assumptions(answers, table, options)
    return Ratings(answers, rows.simulated, rows.provisional, table, variants, rows.texts)


def _merge_repeats(
    answers: AnswerTable, variants: Codes, table: Table, options: RatingFileOptions
) -> tuple[AnswerTable, Codes]:
    """A rater counts once for each text, with the mean of what they said of it."""
    keys = (answers.measures, answers.methods, answers.raters, answers.sources, variants, answers.excluded)
    order = np.lexsort(keys)
    is_first = np.any([np.diff(key[order].astype(np.int64), prepend=-1) for key in keys], axis=0)
    if is_first.all():
        return answers, variants
    starts, values = np.flatnonzero(is_first), answers.values[order]
    differing = np.count_nonzero(np.minimum.reduceat(values, starts) < np.maximum.reduceat(values, starts))
    if differing and "method" not in table.columns and "method" not in options.columns:
        raise InputError(
            "A rater gives one source different answers, and no column was found for the method. Choose it with "
            '--method-column, or give --method-column "" if there is just one method.',
            "file",
        )
    means, kept = np.empty(len(answers)), np.zeros(len(answers), dtype=bool)
    means[order[starts]] = np.add.reduceat(values, starts) / np.diff(starts, append=len(values))
    kept[order[starts]] = True
    table.notes.append(
        f"Rows merged with the same rater's answer on the same source and method: {len(answers) - len(starts):,}. "
        + (f"Where the answers differ ({differing:,}), their mean counts. " if differing else "")
        + "If they are about different texts, give --variant-column or --keep-repeats."
    )
    return replace(answers, values=means).where(kept), variants[kept]


def _check_assumptions(answers: AnswerTable, table: Table, options: RatingFileOptions) -> None:
    guessed_id = header_key(table.columns.get("source", "")) == "id" and "source" not in options.columns
    if guessed_id and distinct(answers.sources) == len(answers) > 1:
        raise InputError(
            f"The column “{table.columns['source']}” differs in every row, so it may number the answers and not the "
            "texts. Say which column names the text, with --source-column.",
            "file",
        )
    if "method" not in table.columns:
        table.notes.append(f"No column names the method (--method-column), so there is one, called “{ONLY_METHOD}”.")
    if "rater" not in table.columns:
        table.notes.append(
            "No column names the rater (--rater-column), so the intervals assume that each answer is from a different "
            "person. If anyone gave several, they are too narrow."
        )
