"""Data sets and runs as streamed files, which the imports read back to the same texts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypedDict

from django.db.models import OuterRef, QuerySet, Subquery, Value

from attacks.engine.metrics.placement import EDIT_FIGURES, EditMetrics
from attacks.engine.text.edits import Edit
from attacks.errors import InputError
from attacks.formats import textattack
from attacks.formats.backslashes import TELLING_SHARE
from attacks.formats.labels import unknown_labels
from attacks.formats.run_settings import SETTINGS, RunSettings
from attacks.formats.texts import VERBATIM
from attacks.formats.writers import FORMATS, find_format
from attacks.models import Dataset, Example, Outcome, Run, Score

PAGE_ROWS = 500
RUN_FORMATS = (*FORMATS, "textattack")


class TextRow(TypedDict):
    """The label is empty if it is unknown."""

    text: str
    label: str


class _Attempt(TypedDict):
    original: str
    adversarial: str
    outcome: Outcome
    queries: int | None
    class_before: str
    class_after: str
    confidence_before: float | None
    confidence_after: float | None


_EditFigures = TypedDict("_EditFigures", {name: EditMetrics.__annotations__[name] for name in EDIT_FIGURES})  # type: ignore[misc]


class ExampleRow(_Attempt, _EditFigures):
    """The offsets of `edits` count the code points of `original`."""

    error: str
    label: str
    method: str
    victim: str
    edits: list[Edit]


class DetailedExampleRow(ExampleRow):
    """An example, with its place in the sample, the time that it took, and its score by each metric."""

    position: int
    seconds: float
    scores: dict[str, float]


# What a column is made from, where that is not the field of the same name.
_EXAMPLE_FIELDS = {"label": "text__label", "method": "run__method", "victim": "run__victim", "edits": "edit_rows"}


class CutShort(InputError):
    """Breaks a download off, so that what has arrived cannot pass for the whole."""

    def __init__(self) -> None:
        super().__init__("Some of these rows were deleted while they were being read. Try again.")


class Export(NamedTuple):
    blocks: Iterator[bytes]
    content_type: str
    extension: str


class RowStream(NamedTuple):
    columns: Sequence[str]
    rows: Iterator[Sequence[object]]

    def export(self, format: str) -> Export:
        write, content_type, extension = find_format(format)
        return Export(write(self.columns, self.rows), content_type, extension)

    def dicts(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


def text_rows(texts: QuerySet) -> RowStream:
    return RowStream(list(TextRow.__annotations__), paged(texts, "pk", "body", "label"))


def example_rows(examples: QuerySet[Example], further: Mapping[str, Any]) -> RowStream:
    """In the order of the sample. `further` gives more columns, each as a field's name or an expression."""
    fields = {column: _EXAMPLE_FIELDS.get(column, column) for column in ExampleRow.__annotations__} | dict(further)
    at = list(fields).index("edits")
    stored = paged(examples, "position", *fields.values())
    rows = ((*row[:at], [Edit(*edit)._asdict() for edit in row[at]], *row[at + 1 :]) for row in stored)
    return RowStream(list(fields), rows)


def detailed_examples(examples: QuerySet[Example]) -> list[dict[str, Any]]:
    """Each a `DetailedExampleRow`."""
    rows = example_rows(examples, {name: name for name in ("position", "seconds", "pk")}).dicts()
    by_id: dict[int, dict[str, Any]] = {row.pop("pk"): row | {"scores": {}} for row in rows}
    scores = Score.objects.filter(example__in=by_id, metric__complete=True).order_by("metric")
    for example, name, value in scores.values_list("example", "metric__name", "value"):
        by_id[example]["scores"][name] = value
    return list(by_id.values())


def metric_columns(metrics: Iterable[Any], scored: str, prefix: str = "") -> dict[str, Any]:
    """By header, what gives the cell of an example or an item: each metric, and the model that computed it."""
    columns: dict[str, Any] = {}
    for metric in metrics:
        header = f"{prefix}{metric.name}"
        columns[header] = Subquery(metric.scores.filter(**{scored: OuterRef("pk")}).values("value"))
        if metric.model:
            columns[f"{header}_model"] = Value(metric.model)
    return columns


def export_dataset(dataset: Dataset, format: str) -> Export:
    columns, rows = text_rows(dataset.texts.all())
    if _might_be_misread(dataset):
        columns, rows = [*columns, VERBATIM], ((*row, True) for row in rows)
    return RowStream(columns, rows).export(format)


def _might_be_misread(dataset: Dataset) -> bool:
    """An import leaves out unlabelled texts, and may read -1 as no label or a backslash as an escape."""
    return (
        sum(dataset.labels.values()) < dataset.size
        or bool(unknown_labels(dataset.labels))
        or dataset.texts.filter(body__contains="\\").count() >= max(1, TELLING_SHARE * dataset.size)
    )


def export_run(run: Run, format: str) -> Export:
    """Every example so far."""
    if format not in RUN_FORMATS:
        raise InputError(f"There is no format “{format}”. Choose from: {', '.join(RUN_FORMATS)}.", "format")
    if format == "textattack":
        scores = metric_columns(run.metrics.complete(), "example")
        log = RowStream([*textattack.COLUMNS, *scores], _log_rows(run, scores.values()))
        return log.export("csv")._replace(extension="textattack.csv")
    further = metric_columns(run.metrics.complete(), "example")
    if run.recipe:
        further[SETTINGS] = Value(RunSettings(run.recipe, run.lexicon_version, run.victim_fingerprint).cell())
    return example_rows(run.examples.all(), further).export(format)


def paged(rows: QuerySet, key: str, *fields: Any, after: int | None = None) -> Iterator[tuple]:
    """One short query a page, so that a slow download holds no cursor open.

    Give a lower bound on the key as `after`. Were it among the filters, SQLite would start every page from there.
    """
    ordered = rows.order_by(key).values_list(key, *fields)

    def rest() -> QuerySet:
        return ordered if after is None else ordered.filter(**{f"{key}__gt": after})

    owed = rest().count()
    while page := list(rest()[:PAGE_ROWS]):
        yield from (row[1:] for row in page)
        after, owed = page[-1][0], owed - len(page)
    if owed > 0:
        raise CutShort


def _log_rows(run: Run, scores: Iterable[Any]) -> Iterator[Sequence[object]]:
    """TextAttack has no outcome for an error, so those rows are left out, as they are from every rate."""
    examples = run.examples.exclude(outcome=Outcome.ERROR)
    seen = examples.values_list("text__label", "class_before", "class_after").distinct()
    true_class = run.class_map
    names = {name for label, before, after in seen for name in (true_class.get(label, label), before, after)} - {""}
    numbers = _class_numbers(run.classes, names)

    def score(predicted: str, confidence: float | None, truth: str) -> float | None:
        """1 - P(true class), where the confidence in the predicted class tells it."""
        if confidence is None or predicted != truth:
            return confidence if len(numbers) == 2 else None
        return 1 - confidence

    fields = ("original", "edit_rows", "text__label", "class_before", "class_after")
    for original, edits, label, before, after, sure_before, sure_after, queries, outcome, *scored in paged(
        examples, "position", *fields, "confidence_before", "confidence_after", "queries", "outcome", *scores
    ):
        truth = true_class.get(label, label) or ("" if outcome == Outcome.SKIPPED else before)
        if not edits and not after:
            after, sure_after = before, sure_before
        yield (
            *textattack.mark(original, [Edit(*edit) for edit in edits]),
            *(score(before, sure_before, truth), score(after, sure_after, truth)),
            *(numbers.get(before), numbers.get(after), numbers.get(truth)),
            *(queries, outcome.capitalize(), *scored),
        )


def _class_numbers(classes: Sequence[str], names: set[str]) -> dict[str, int]:
    """In the victim's order where it is known, and otherwise in alphabetical order."""
    if not classes and all(name.isdecimal() for name in names):
        return {name: int(name) for name in names}
    return {name: number for number, name in enumerate([*classes, *sorted(names.difference(classes))])}
