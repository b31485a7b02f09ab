"""Erasing a volunteer's answers for good, at their own wish or when their panel reports it."""

from collections.abc import Iterable

from django.db import connection, transaction
from django.utils import timezone

from annotation.models import Ending, Erasure, Progress, Volunteer
from annotation.services import pool
from annotation.services.studies import lock

WAIT_FOR_READERS_MS = 100  # volunteers wait as long


@transaction.atomic
def withdraw(volunteer: Volunteer) -> None:
    """Erase their answers and all that was derived from them.

    The bare record stays, so that they cannot join twice, and with it any outcome that they had reached.
    """
    lock(volunteer.study_id)
    row = Volunteer.objects.filter(pk=volunteer.pk)
    row.filter(outcome=Ending.UNFINISHED).update(outcome=Ending.WITHDRAWN)
    row.exclude(progress=Progress.WITHDRAWN).update(
        progress=Progress.WITHDRAWN,
        seen_at=timezone.now(),
        position=0,
        length=0,
        excluded=False,
        lacks_places=False,
        failed_instructed=0,
        failed_identical=0,
        speeding=False,
        straight_lining=False,
    )
    for rows in (volunteer.answers, volunteer.steps, volunteer.exclusions):
        rows.all().delete()
    pool.release_unanswered(volunteer)
    Erasure.objects.get_or_create(token=volunteer.token)
    volunteer.refresh_from_db()
    empty_write_ahead_log()


def erased_tokens() -> list[str]:
    """The database may have no tables yet, or be from before erasures had their own."""
    present = connection.introspection.table_names()
    if Erasure._meta.db_table in present:
        return list(Erasure.objects.values_list("token", flat=True))
    if Volunteer._meta.db_table in present:
        return list(Volunteer.objects.filter(progress=Progress.WITHDRAWN).values_list("token", flat=True))
    return []


def erase_again(tokens: Iterable[str]) -> None:
    """After a restore. Those whom this backup does not hold are remembered too, for another may."""
    Erasure.objects.bulk_create((Erasure(token=token) for token in tokens), ignore_conflicts=True)
    revived = Volunteer.objects.filter(token__in=Erasure.objects.values("token")).exclude(progress=Progress.WITHDRAWN)
    for volunteer in revived:
        withdraw(volunteer)


def empty_write_ahead_log() -> None:
    """SQLite's log keeps old copies of rows. A reader may be using them, so the sweeper tries this again and again."""
    if connection.vendor == "sqlite":
        transaction.on_commit(_checkpoint, robust=True)


def _checkpoint() -> None:
    with connection.cursor() as cursor:
        [usual_ms] = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {WAIT_FOR_READERS_MS}")
        try:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual_ms}")
