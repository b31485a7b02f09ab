"""The figures reported for a run."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Avg, Count, Q, Sum

from attacks.engine.metrics.intervals import wilson
from attacks.models import Example, Outcome, Run


@dataclass
class RunSummary:
    """Rates are fractions. Edit figures are means over successes; queries, over the texts that were attacked."""

    successful: int = 0
    failed: int = 0
    skipped: int = 0
    errors: int = 0
    success_rate: float | None = None
    success_low: float | None = None
    success_high: float | None = None
    original_accuracy: float | None = None
    accuracy_under_attack: float | None = None
    mean_edit_rate: float | None = None
    mean_queries: float | None = None
    mean_cv: float | None = None
    mean_gap_score: float | None = None
    engine_seconds: float = 0

    @property
    def examples(self) -> int:
        return self.successful + self.failed + self.skipped + self.errors


def summarise(runs: Iterable[Run]) -> dict[int, RunSummary]:
    """By run id, in one query."""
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
        )
    )
    summaries = {run_id: RunSummary() for run_id in by_id}
    for row in rows:
        run = by_id[row.pop("run")]
        summary = summaries[run.pk] = RunSummary(**row)
        if not run.successes_only:
            _add_rates(summary)
    return summaries


def with_summaries(runs: Iterable[Run]) -> list[tuple[Run, RunSummary]]:
    runs = list(runs)
    summaries = summarise(runs)
    return [(run, summaries[run.pk]) for run in runs]


def _add_rates(summary: RunSummary) -> None:
    attacked = summary.successful + summary.failed
    if attacked:
        summary.success_rate = summary.successful / attacked
        summary.success_low, summary.success_high = wilson(summary.success_rate, attacked)
    if classified := attacked + summary.skipped:
        summary.original_accuracy = attacked / classified
        summary.accuracy_under_attack = summary.failed / classified
