"""Writing an import out of sight, and clearing up after one that never finished."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from datetime import timedelta
from typing import Any, Protocol, TypeVar

from django.db import transaction
from django.db.models import Model
from django.utils import timezone

from attacks.formats.tables import Table
from attacks.models import Dataset, Run, Status
from attacks.progress import ReportProgress
from attacks.services.deletion import erase_dataset, erase_run
from attacks.services.imports.results import RowProblem, TableReading

BATCH_ROWS = 1_000
BATCH_CHARACTERS = 2_000_000
ABANDONED_AFTER = timedelta(hours=12)

M = TypeVar("M", bound=Model)


class ImportProgress(Protocol):
    """A job's `Lease` is one."""

    def report(self, done: int, total: int) -> None: ...

    def finishing(self, result: Mapping[str, Any] | None = None) -> AbstractContextManager[None]: ...


class InProcess:
    """The progress of an import that is no job."""

    def __init__(self, report: ReportProgress = lambda done, total: None) -> None:
        self._report = report

    def report(self, done: int, total: int) -> None:
        self._report(done, total)

    def finishing(self, result: Mapping[str, Any] | None = None) -> AbstractContextManager[None]:
        return transaction.atomic()


def save_in_batches(rows: Iterable[M], characters: Callable[[M], int], report: Callable[[int], None]) -> None:
    """Each batch is a transaction of its own, and other writers have their turn while the next is read."""
    batch: list[M] = []
    size = done = 0
    for done, row in enumerate(rows, 1):
        batch.append(row)
        size += characters(row)
        if len(batch) == BATCH_ROWS or size >= BATCH_CHARACTERS:
            type(row)._default_manager.bulk_create(batch)
            batch, size = [], 0
            report(done)
    if batch:
        type(batch[0])._default_manager.bulk_create(batch)
        report(done)


@contextmanager
def staged(row: M) -> Iterator[M]:
    """Saves a hidden data set or run. If it is still hidden after the block, it goes again."""
    row.save()
    try:
        yield row
    finally:
        _discard_hidden(type(row), pk=row.pk)


def clear_abandoned() -> None:
    """What a killed process left behind."""
    for model in (Run, Dataset):
        _discard_hidden(model, created_at__lt=timezone.now() - ABANDONED_AFTER)


def _discard_hidden(model: type[Model], **filters: Any) -> None:
    if model is Run:
        for run in Run.objects.filter(imported=True, **filters).exclude(status=Status.DONE):
            erase_run(run)
    else:
        for dataset in Dataset.objects.filter(ready=False, **filters):
            erase_dataset(dataset)


def reading_of(table: Table) -> TableReading:
    """How the file was read, as every import and preview reports it."""
    return {
        "columns": table.columns,
        "unused_columns": table.unused,
        "encoding": table.encoding,
        "sheet": table.sheet,
        "sheets": table.sheets,
        "notes": table.notes,
        "problems": [RowProblem(line=line, message=message) for line, message in table.problems],
    }
