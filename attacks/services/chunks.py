"""Attacking one chunk of a run's sample, and noticing when the run is complete."""

import time
from collections import deque
from typing import NamedTuple

from attacks.engine.attack import Result
from attacks.jobs import queue
from attacks.jobs.leases import Lease
from attacks.models import Example, Job, Outcome, Run, Status, Text
from attacks.services.loading import attack_of
from attacks.services.runs import end_run, run_of

SECONDS_BETWEEN_SAVES = 1.0


class SampledText(NamedTuple):
    position: int
    text_id: int
    true_class: int | None


def attack_chunk(lease: Lease) -> None:
    run = run_of(lease)
    entries = _still_to_do(run, [SampledText(*entry) for entry in lease.job.arguments["places"]])
    if lease.job.attempt > 1 and len(lease.job.arguments["places"]) > 1:
        return _retry_one_by_one(lease, entries)
    bodies = dict(Text.objects.filter(pk__in=[entry.text_id for entry in entries]).values_list("pk", "body"))
    wanted = _successes_wanted(run, entries[0].position)
    unsaved: list[Example] = []
    saved_at = time.monotonic()
    left = deque(entries)
    while left and wanted > 0:
        if unsaved and time.monotonic() - saved_at > SECONDS_BETWEEN_SAVES:  # shows progress, and notices a cancel
            if queue.awaited():  # make way, since a slow victim's chunk can take minutes
                break
            with lease.saving():
                Example.objects.bulk_create(unsaved)
            unsaved, saved_at = [], time.monotonic()
        entry = left.popleft()
        body = bodies[entry.text_id]
        if lease.job.attempt == queue.MAX_ATTEMPTS:
            result = Result("error", body, body, error="The worker died every time that it attacked this text.")
        else:
            result = attack_of(run).run(body, entry.true_class)
        unsaved.append(_example(run, entry, result))
        wanted -= result.outcome == Outcome.SUCCESSFUL
    with lease.finishing():
        Example.objects.bulk_create(unsaved)
        if left and wanted > 0:
            queue.enqueue(kind="chunk", group=lease.job.group, arguments={"places": list(left)})
        _finish_if_complete(run)
    return None


def _still_to_do(run: Run, entries: list[SampledText]) -> list[SampledText]:
    """A worker that died or was stopped may have saved some, though never the last."""
    span = entries[0].position, entries[-1].position
    saved = set(run.examples.filter(position__range=span).values_list("position", flat=True))
    return [entry for entry in entries if entry.position not in saved]


def _retry_one_by_one(lease: Lease, left: list[SampledText]) -> None:
    """If one text is what killed the worker, it will now cost only its own example."""
    with lease.finishing():
        queue.enqueue_all([Job(kind="chunk", group=lease.job.group, arguments={"places": [entry]}) for entry in left])


def _successes_wanted(run: Run, position: int) -> float:
    if run.stop_after is None:
        return float("inf")
    return run.stop_after - run.examples.filter(position__lt=position, outcome=Outcome.SUCCESSFUL).count()


def _example(run: Run, entry: SampledText, result: Result) -> Example:
    fields = {name: value for name, value in vars(result).items() if name != "edits"}
    example = Example(run=run, position=entry.position, text_id=entry.text_id, **fields)
    example.record_edits(result.edits)
    return example


def _finish_if_complete(run: Run) -> None:
    """With `stop_after`, a run is the shortest start of its sample with that many successes, whoever was quickest."""
    if run.stop_after:
        successes = run.examples.filter(outcome=Outcome.SUCCESSFUL).order_by("position")
        for last in successes.values_list("position", flat=True)[run.stop_after - 1 : run.stop_after]:
            if run.examples.filter(position__lte=last).count() == last + 1:
                run.examples.filter(position__gt=last).delete()
                Run.objects.filter(pk=run.pk).update(size=last + 1)
                end_run(run, Status.DONE)
    if not run.jobs.unfinished().exists():
        end_run(run, Status.DONE)
