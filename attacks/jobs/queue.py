"""Queueing, running and recovering jobs. A lost or repeated message, or a dead worker, changes no result."""

import logging
import time
from collections.abc import Callable, Iterable
from datetime import timedelta
from typing import Any

from celery import current_app
from celery.exceptions import WorkerShutdown
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string
from kombu import Connection
from kombu.exceptions import OperationalError as BrokerError

from attacks.errors import InputError
from attacks.jobs.leases import Lease, LeaseLost
from attacks.jobs.models import UNFINISHED, Job, JobGroup, JobQuerySet, Status
from attacks.progress import ReportProgress

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3
HEAD_START = timedelta(seconds=2)
SECONDS_BETWEEN_LOOKS = 1
SECONDS_WITHOUT_BROKER = 3  # after a failure, so that a request that starts ten runs waits out one timeout, not ten

_broker_failed_at = float("-inf")


def enqueue(*, kind: str, title: str = "", arguments: dict[str, Any], group: JobGroup | None = None) -> Job:
    return enqueue_all([Job(kind=kind, title=title[:300], arguments=arguments, group=group)])[0]


def enqueue_all(jobs: list[Job]) -> list[Job]:
    for job in jobs:
        job.due_at = timezone.now() + settings.JOB_LEASE
    Job.objects.bulk_create(jobs)
    transaction.on_commit(lambda: _publish(job.pk for job in jobs if not (job.group and job.group.local)))
    return jobs


def command_group(*, local: bool) -> JobGroup:
    """For a command's one job, which workers may do in its place unless it is `local`."""
    return JobGroup.objects.create(kind="command", attended=True, local=local)


def _publish(ids: Iterable[int], *, unless_queued: bool = False) -> bool:
    """False if it held back because messages are waiting. A broker that is away is left for the sweeper to retry."""
    global _broker_failed_at
    if time.monotonic() - _broker_failed_at < SECONDS_WITHOUT_BROKER:
        return True
    connection = current_app.connection_for_write()
    try:
        with connection:
            connection.ensure_connection(max_retries=0)
            if unless_queued and _queued(connection):
                return False
            for job_id in ids:
                current_app.send_task("attacks.work", [job_id], connection=connection, retry=False)
    except (BrokerError, OSError, *connection.connection_errors) as error:
        _broker_failed_at = time.monotonic()
        logger.warning("The broker is out of reach (%s); the sweeper will try again.", type(error).__name__)
    return True


def worker_listens() -> bool:
    """Whether a worker of any version is waiting for work, which shows in its taking a message about no job."""
    with current_app.connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)
        before = _queued(connection)
        current_app.send_task("attacks.work", [0], connection=connection, retry=False)
        time.sleep(1)
        return _queued(connection) <= before


def _queued(connection: Connection) -> int:
    queue = current_app.amqp.queues[current_app.conf.task_default_queue]
    return queue(connection.default_channel).queue_declare().message_count


def work(job_id: int, *, as_its_command: bool = False, when_stuck: Callable[[], object] = lambda: None) -> None:
    """Do the job, unless someone else has it or it is over."""
    if not as_its_command and Job.objects.filter(pk=job_id, group__local=True).exists():
        return
    lease = Lease.take(job_id)
    if lease is None:
        return
    try:
        with lease.kept_alive(when_stuck):
            import_string(settings.JOB_HANDLERS[lease.job.kind])(lease)
    except LeaseLost:
        pass
    except (KeyboardInterrupt, WorkerShutdown):
        lease.hand_back()
        raise
    except InputError as error:
        if (group := lease.job.group) and group.attended and not as_its_command:
            # The command's shell may have set up what this worker lacks. If not, it meets the same error itself.
            JobGroup.objects.filter(pk=group.pk).update(local=True)
            lease.hand_back()
        else:
            _fail(lease.held, str(error))
    except ValidationError as error:
        _fail(lease.held, " ".join(error.messages))
    except Exception as error:
        logger.exception("Job %s failed on attempt %s", job_id, lease.job.attempt)
        _retry_or_fail(lease.held, f"{type(error).__name__}: {error}")


def work_through(jobs: JobQuerySet) -> None:
    """Do these jobs in this process, beside any workers, until none is left."""
    while jobs.unfinished().exists():
        if job := jobs.filter(status=Status.WAITING).first():
            work(job.pk, as_its_command=True)
        else:
            time.sleep(0.1)
            sweep()


def sweep() -> None:
    """Take back the jobs of dead workers, and publish again those whose message may be lost."""
    due = Job.objects.filter(due_at__lte=timezone.now())
    if (abandoned := due.filter(status=Status.RUNNING)).exists():
        _fail(abandoned.filter(group__local=True), "The command that was running this was killed.")
        _retry_or_fail(abandoned, f"The worker died {MAX_ATTEMPTS} times on this job. It may be out of memory.")
    overdue = Job.objects.filter(status=Status.WAITING, due_at__lte=timezone.now()).exclude(group__local=True)
    # A job in a long queue looks just like a lost one, until the queue is empty.
    if overdue.exists() and _publish(overdue.values_list("pk", flat=True), unless_queued=True):
        overdue.update(due_at=timezone.now() + settings.JOB_LEASE)


def awaited(*, other_than: str = "") -> list[int]:
    """Waiting jobs that belong to no group, such as an upload's preview: someone is watching their page."""
    # A younger one may be about to be done by the process that made it.
    waiting = Job.objects.standalone().filter(status=Status.WAITING, created_at__lt=timezone.now() - HEAD_START)
    return list(waiting.exclude(kind=other_than).values_list("pk", flat=True))


def making_way(lease: Lease) -> ReportProgress:
    """`lease.report`, for a long job that cannot be cut into chunks. It pauses there to do the awaited jobs."""
    looked_at = time.monotonic()

    def report(done: int, total: int) -> None:
        nonlocal looked_at
        lease.report(done, total)
        if time.monotonic() - looked_at > SECONDS_BETWEEN_LOOKS:
            for job_id in awaited(other_than=lease.job.kind):
                work(job_id)
            looked_at = time.monotonic()

    return report


def workers_missing() -> bool:
    """Whether work has been waiting a while with nobody at any job."""
    waiting = Job.objects.filter(status=Status.WAITING, created_at__lt=timezone.now() - settings.JOB_LEASE / 2)
    lately_busy = Job.objects.filter(status__in=[Status.RUNNING, Status.DONE], attempt__gt=0, due_at__gt=timezone.now())
    return waiting.exclude(group__local=True).exists() and not lately_busy.exists()


def cancel(jobs: QuerySet[Job]) -> None:
    """A worker that holds one of these finds out at its next report, and stores nothing."""
    jobs.filter(status__in=UNFINISHED).update(status=Status.CANCELLED)


def _retry_or_fail(jobs: QuerySet[Job], error: str) -> None:
    jobs.filter(attempt__lt=MAX_ATTEMPTS).update(status=Status.WAITING, due_at=timezone.now(), done=0)
    _fail(jobs, error)


@transaction.atomic
def _fail(jobs: QuerySet[Job], error: str) -> None:
    groups = list(JobGroup.objects.filter(pk__in=jobs.values("group")).select_for_update())
    if jobs.update(status=Status.FAILED, error=error):
        for group in groups:
            cancel(group.jobs.all())
            if handler := settings.JOB_GROUP_FAILURE_HANDLERS.get(group.kind):
                import_string(handler)(group, error)
