"""Answers and items as tidy rows, streamed a page at a time. No row holds a panel id or a private link."""

from array import array
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from operator import itemgetter
from typing import Any

from django.db.models import QuerySet

from annotation.models import ORIGINAL, Answer, Item, Kind, Study, Volunteer
from annotation.questions import LABEL_TASK, MEANING_TASK, TASK_BY_CODE, TASKS
from annotation.reports.items import VALIDATED, with_tallies
from annotation.reports.rows import ITEM_FIGURES, AnswerRow, ItemRow, ValidatedRow
from attacks.engine.text.edits import Edit, apply_edits
from attacks.errors import InputError
from attacks.services.exports import PAGE_ROWS, RowStream, paged

_KINDS = {kind.value: kind.label for kind in Kind}
_STRATA = {True: "shared", False: "other"}
# What a column is made from, where that is not the field of the same name.
_ANSWER_FIELDS = {
    "rater": "volunteer__number",
    "method": "method__name",
    "stratum": "shared",
    "excluded": "volunteer__excluded",
    "label": "item__label",
    "original": "item__original",
    "text": "item__edit_rows",
}


def filter_answers(
    answers: QuerySet[Answer],
    *,
    method: str | None = None,
    task: str | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
) -> QuerySet[Answer]:
    """`since` is inclusive and `until` is not, so that adjoining periods share no answer."""
    if method == ORIGINAL:
        answers = answers.filter(method=None, kind=Kind.DATA)
    elif method:
        answers = answers.filter(method__name=method)
    if task:
        if task not in TASKS:
            raise InputError(f"There is no task “{task}”. Choose from: {', '.join(TASKS)}.", "task")
        answers = answers.filter(task=TASKS[task].code)
    if since:
        answers = answers.filter(answered_at__gte=_storable(since))
    if until:
        answers = answers.filter(answered_at__lt=_storable(until))
    return answers


def _storable(moment: datetime) -> datetime:
    """The database wants UTC, in which the calendar's first and last hours may have no date."""
    return min(max(moment, datetime.min.replace(tzinfo=UTC)), datetime.max.replace(tzinfo=UTC))


def answer_rows(answers: QuerySet[Answer], *, texts: bool = False, after: int | None = None) -> RowStream:
    """Answers come in order of id. Checks and practice are marked by `kind`, and have no source or method."""
    columns = [name for name in AnswerRow.__annotations__ if texts or name in AnswerRow.__required_keys__]
    stored = [column for column in columns if column != "simulated"]
    in_order = itemgetter(*columns)

    def rows() -> Iterator[Sequence[object]]:
        simulated = set(Study.objects.exclude(simulation=None).values_list("pk", flat=True))
        for values in paged(answers, "pk", *(_ANSWER_FIELDS.get(column, column) for column in stored), after=after):
            row = dict(zip(stored, values, strict=True))
            if row["kind"] == Kind.DATA:
                row.update(method=row["method"] or ORIGINAL, stratum=_STRATA[row["stratum"]])
            else:
                row.update(source=None, method=None, stratum=None)
            row.update(
                rater=Volunteer.pseudonym_of(row["rater"]),
                task=TASK_BY_CODE[row["task"]].name,
                kind=_KINDS[row["kind"]],
                simulated=row["study"] in simulated,
            )
            if texts:
                row["text"] = apply_edits(row["original"], row["text"])
            yield in_order(row)

    return RowStream(columns, rows())


def item_rows(study: Study, items: QuerySet[Item] | None = None) -> RowStream:
    """Each variant and original as volunteers saw it, with the number and mean of its answers in each task."""
    fields = ["pk", "source", "method__name", "shared", "original", "edit_rows", "label", *ITEM_FIGURES]
    rows = (
        (
            *(pk, source, method or ORIGINAL, _STRATA[shared], *rest, study.simulated),
            *(original, apply_edits(original, edits), [Edit(*edit)._asdict() for edit in edits]),
        )
        for batch in _tallied_batches(study.items.all() if items is None else items)
        for pk, source, method, shared, original, edits, *rest in batch.values_list(*fields)
    )
    return RowStream(list(ItemRow.__annotations__), rows)


def validated_rows(study: Study) -> RowStream:
    figures = [f"{task.name}_{figure}" for task in (MEANING_TASK, LABEL_TASK) for figure in ("answers", "mean")]
    fields = ["original", "edit_rows", "method__name", "method__victim", "label", "source", *figures]
    rows = (
        (original, apply_edits(original, edits), *rest, study.simulated)
        for batch in _tallied_batches(study.items.exclude(method=None))
        for original, edits, *rest in batch.filter(VALIDATED).values_list(*fields)
    )
    return RowStream(list(ValidatedRow.__annotations__), rows)


def _tallied_batches(items: QuerySet[Item]) -> Iterator[QuerySet[Any]]:
    """The ids come first: asked for a page of tallies, a database may tally every item and then pick the page."""
    ids = array("q", items.filter(kind=Kind.DATA).order_by("pk").values_list("pk", flat=True).iterator())
    for start in range(0, len(ids), PAGE_ROWS):
        yield with_tallies(Item.objects.filter(pk__in=ids[start : start + PAGE_ROWS])).order_by("pk")
