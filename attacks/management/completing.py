"""A command does its jobs itself, beside any workers. It shows their progress, and Ctrl-C cancels them."""

import threading
from collections.abc import Callable, Sequence
from functools import partial

from django.db import connection

from attacks.errors import InputError
from attacks.jobs import queue
from attacks.jobs.models import JobQuerySet
from attacks.management.base import progress_bar
from attacks.models import Job, Run, Status
from attacks.services.runs import cancel_run


def complete_runs(runs: Sequence[Run]) -> None:
    """One after another. If one is stopped or fails, the rest are cancelled."""
    try:
        for run in runs:
            _complete(run.jobs, run.method, "text", partial(_examples_done, run))
            run.refresh_from_db()
            if run.status != Status.DONE:
                raise InputError(run.error or "The run was cancelled.")
    except (KeyboardInterrupt, InputError):
        for run in runs:
            cancel_run(run)
        raise


def complete_job(job: Job, title: str, unit: str) -> None:
    alone = Job.objects.filter(pk=job.pk)
    try:
        _complete(alone, title, unit, alone.values_list("done", "total").first)
    except KeyboardInterrupt:
        queue.cancel(alone)
        raise
    job.refresh_from_db()
    if job.status != Status.DONE:
        raise InputError(job.error or "The job was cancelled.")


def _examples_done(run: Run) -> tuple[int, int]:
    return run.examples.count(), Run.objects.filter(pk=run.pk).values_list("size", flat=True).first() or 0


def _complete(jobs: JobQuerySet, title: str, unit: str, count: Callable[[], tuple[int, int] | None]) -> None:
    """`count` says how many are done, of how many."""
    over = threading.Event()

    def show_progress() -> None:
        with progress_bar(title, unit) as report:
            while not over.wait(1):
                report(*count() or (0, 0))
        connection.close()

    thread = threading.Thread(target=show_progress)
    thread.start()
    try:
        queue.work_through(jobs)
    finally:
        over.set()
        thread.join()
