"""The two loops of background work: Celery's task, and the sweeper."""

import logging
import os
import time
from typing import NoReturn

from celery import shared_task
from django.conf import settings
from django.db import InterfaceError, OperationalError, close_old_connections, connection
from django.utils.module_loading import import_string

from attacks.jobs import queue

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_TRIES = 2


@shared_task(name="attacks.work")
def work(job_id: int) -> None:
    """Waits for a database that is away. Otherwise the worker would empty the queue, failing on every message."""
    while True:
        try:
            for next_id in [*queue.awaited(), job_id]:  # or a preview would queue behind hours of chunks
                queue.work(next_id, when_stuck=_exit)
            return
        except (OperationalError, InterfaceError) as error:
            logger.warning("Waiting for the database: %s", error)
            connection.close()
            time.sleep(SECONDS_BETWEEN_TRIES)


def _exit() -> NoReturn:
    """Nothing else stops a victim that hangs. `serve` and Compose then start a new worker."""
    logger.error("This worker is stuck on a job that was cancelled, and exits.")
    os._exit(1)


def sweep_forever() -> NoReturn:
    chores = [import_string(path) for path in settings.SWEEPER_CHORES]
    while True:
        for chore in chores:
            try:
                close_old_connections()
                chore()
            except Exception:  # the database may be restarting, and recovery depends on this loop
                logger.exception("The sweeper will try again")
        time.sleep(settings.JOB_LEASE.total_seconds() / 10)
