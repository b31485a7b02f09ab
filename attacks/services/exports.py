"""Data sets and runs as streamed files, which the imports read back to the same texts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from django.db.models import QuerySet

from attacks.engine.metrics.placement import EDIT_FIGURES
from attacks.engine.text.edits import Edit
from attacks.errors import InputError
from attacks.formats import textattack
from attacks.formats.writers import FORMATS, find_format
from attacks.models import Dataset, Outcome, Run

PAGE_ROWS = 500
RUN_FORMATS = (*FORMATS, "textattack")
_EXAMPLE_FIELDS = (
    *("original", "adversarial", "outcome", "queries", "class_before", "class_after"),
    *("confidence_before", "confidence_after", *EDIT_FIGURES, "error"),
)


class Export(NamedTuple):
    blocks: Iterator[bytes]
    content_type: str
    extension: str


def export_dataset(dataset: Dataset, format: str) -> Export:
    write, content_type, extension = find_format(format)
    return Export(write(["text", "label"], paged(dataset.texts.all(), "pk", "body", "label")), content_type, extension)


def export_run(run: Run, format: str) -> Export:
    """Every example so far, in the order of the sample."""
    if format not in RUN_FORMATS:
        raise InputError(f"There is no format “{format}”. Choose from: {', '.join(RUN_FORMATS)}.", "format")
    if format == "textattack":
        write, content_type, extension = FORMATS["csv"]
        return Export(write(textattack.COLUMNS, _log_rows(run)), content_type, f"textattack.{extension}")
    write, content_type, extension = FORMATS[format]
    rows = (
        (*fields, label, run.method, run.victim, [Edit(*edit)._asdict() for edit in edits])
        for *fields, label, edits in paged(run.examples.all(), "position", *_EXAMPLE_FIELDS, "text__label", "edit_rows")
    )
    return Export(write([*_EXAMPLE_FIELDS, "label", "method", "victim", "edits"], rows), content_type, extension)


def paged(rows: QuerySet, key: str, *fields: str, after: int | None = None) -> Iterator[tuple]:
    """One short query a page, so that a slow download holds no cursor open.

    Give a lower bound on the key as `after`. Were it among the filters, SQLite would start every page from there.
    """
    ordered = rows.order_by(key).values_list(key, *fields)
    while page := list((ordered if after is None else ordered.filter(**{f"{key}__gt": after}))[:PAGE_ROWS]):
        yield from (row[1:] for row in page)
        after = page[-1][0]


def _log_rows(run: Run) -> Iterator[Sequence[object]]:
    """TextAttack has no outcome for an error, so those rows are left out, as they are from every rate."""
    examples = run.examples.exclude(outcome=Outcome.ERROR)
    seen = list(examples.values_list("text__label", "class_before", "class_after", "outcome").distinct())
    # The data set and the victim may name a class differently. Unless a text was skipped, the victim had it right.
    true_class = {label: before for label, before, _, outcome in seen if before and outcome != Outcome.SKIPPED}
    names = {name for label, before, after, _ in seen for name in (true_class.get(label, label), before, after)} - {""}
    numbers = _class_numbers(run.classes, names)

    def score(predicted: str, confidence: float | None, truth: str) -> float | None:
        """1 - P(true class), where the confidence in the predicted class tells it."""
        if confidence is None or predicted != truth:
            return confidence if len(numbers) == 2 else None
        return 1 - confidence

    fields = ("original", "edit_rows", "text__label", "class_before", "class_after")
    for original, edits, label, before, after, sure_before, sure_after, queries, outcome in paged(
        examples, "position", *fields, "confidence_before", "confidence_after", "queries", "outcome"
    ):
        truth = true_class.get(label, label) if outcome == Outcome.SKIPPED else before or true_class.get(label, label)
        if not edits and not after:
            after, sure_after = before, sure_before
        yield (
            *textattack.mark(original, [Edit(*edit) for edit in edits]),
            *(score(before, sure_before, truth), score(after, sure_after, truth)),
            *(numbers.get(before), numbers.get(after), numbers.get(truth)),
            *(queries, outcome.capitalize()),
        )


def _class_numbers(classes: Sequence[str], names: set[str]) -> dict[str, int]:
    """In the victim's order where it is known, and otherwise in alphabetical order."""
    if not classes and all(name.isdecimal() for name in names):
        return {name: int(name) for name in names}
    return {name: number for number, name in enumerate([*classes, *sorted(names.difference(classes))])}
