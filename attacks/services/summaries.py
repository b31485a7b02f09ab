"""The summaries of stored runs."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Avg, Count, Q, Sum

from attacks.engine.metrics.summary import RunSummary
from attacks.models import Example, Outcome, Run


def summarise(runs: Iterable[Run]) -> dict[Run, RunSummary]:
    """In the order given, and in one query."""
    by_id = {run.pk: run for run in runs}
    successful, failed = Q(outcome=Outcome.SUCCESSFUL), Q(outcome=Outcome.FAILED)
    rows: Iterable[Any] = (
        Example.objects.filter(run__in=by_id)
        .values("run")
        .annotate(
            successful=Count("run", filter=successful),
            failed=Count("run", filter=failed),
            skipped=Count("run", filter=Q(outcome=Outcome.SKIPPED)),
            errors=Count("run", filter=Q(outcome=Outcome.ERROR)),
            mean_edit_rate=Avg("edit_rate", filter=successful),
            mean_queries=Avg("queries", filter=successful | failed),
            mean_cv=Avg("cv", filter=successful),
            mean_gap_score=Avg("gap_score", filter=successful),
            engine_seconds=Sum("seconds"),
            few_candidates=Count("run", filter=Q(obstacle="few_candidates")),
            at_cap=Count("run", filter=Q(obstacle="at_cap")),
        )
    )
    summaries = {run: RunSummary() for run in by_id.values()}
    for row in rows:
        run = by_id[row.pop("run")]
        summary = summaries[run] = RunSummary(**row)
        if not run.successes_only:
            summary.add_rates(run.recipe)
    return summaries


def summary_of(run: Run) -> RunSummary:
    return summarise([run])[run]
