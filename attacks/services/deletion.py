"""Deleting runs and data sets. Studies hold their own copies, so no answer goes with them."""

import time

from django.db import transaction
from django.db.models import Model, QuerySet

from attacks.jobs import queue
from attacks.jobs.leases import Lease
from attacks.models import Dataset, JobGroup, Run, Status
from attacks.services.runs import cancel_run

BATCH = 5000


def delete_in_batches(rows: QuerySet[Model]) -> None:
    """One long DELETE would keep volunteers waiting for SQLite's only write lock."""
    while ids := list(rows.order_by().values_list("pk", flat=True)[:BATCH]):
        rows.model._default_manager.filter(pk__in=ids).only("pk").delete()
        if len(ids) == BATCH:
            time.sleep(0.05)  # waiting writers poll, so leave them a gap


def delete_run(run: Run) -> None:
    """It is gone from view at once. A large one leaves its examples for a worker to clear."""
    with transaction.atomic():
        _hide(run)
        job = queue.enqueue(kind="clear_run", title=f"Deleting {run}", arguments={"run": run.pk})
    if run.size <= BATCH:
        queue.work(job.pk)


@transaction.atomic
def delete_dataset(dataset: Dataset) -> None:
    """It and its runs leave every list at once; a job then clears their rows."""
    for run in dataset.runs.all():
        _hide(run)
    Dataset.objects.filter(pk=dataset.pk).update(ready=False, fingerprint="")
    queue.enqueue(kind="clear", title=f"Deleting {dataset}", arguments={"dataset": dataset.pk})


def _hide(run: Run) -> None:
    cancel_run(run)
    run.evaluations.update(source=None)
    # Whatever is reading its examples must not take them for a finished run's any longer.
    Run.objects.filter(pk=run.pk).update(deleted=True, status=Status.CANCELLED)


def erase_run(run: Run) -> None:
    delete_in_batches(run.examples.all())
    with transaction.atomic():
        JobGroup.objects.filter(run=run).delete()
        run.delete()


def erase_dataset(dataset: Dataset) -> None:
    for run in Run.with_deleted.filter(dataset=dataset):
        erase_run(run)
    delete_in_batches(dataset.texts.all())
    dataset.delete()


def clear_run(lease: Lease) -> None:
    for run in Run.with_deleted.filter(pk=lease.job.arguments["run"], deleted=True):
        erase_run(run)
    lease.finish()


def clear_dataset(lease: Lease) -> None:
    for dataset in Dataset.objects.filter(pk=lease.job.arguments["dataset"]):
        erase_dataset(dataset)
    lease.finish()
