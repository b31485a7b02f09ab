"""The figures reported for a run."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from attacks.engine.advice import advise
from attacks.engine.classes import ClassMap, in_words
from attacks.engine.metrics.intervals import wilson

_LINES = {
    "success_rate": "Success rate           {success_rate:.1%} (95%: {success_low:.1%} to {success_high:.1%})",
    "original_accuracy": "Accuracy under attack  {accuracy_under_attack:.1%}, from {original_accuracy:.1%}",
    "mean_edit_rate": "Words changed          {mean_edit_rate:.1%}",
    "mean_queries": "Queries a text         {mean_queries:,.0f}",
    "mean_cv": "CV and gap score       {mean_cv:.2f} and {mean_gap_score:.2f}",
    "engine_seconds": "Time attacking         {engine_seconds:.1f} s",
}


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
    few_candidates: int = 0  # failures that ran out of helpful edits
    at_cap: int = 0  # failures that had edits left, and no room for them
    advice: str = ""  # if most attacks failed for those two reasons

    @property
    def examples(self) -> int:
        return self.successful + self.failed + self.skipped + self.errors

    def add_rates(self, recipe: Mapping[str, Any]) -> None:
        attacked = self.successful + self.failed
        if attacked:
            self.success_rate = self.successful / attacked
            self.success_low, self.success_high = wilson(self.success_rate, attacked)
        if classified := attacked + self.skipped:
            self.original_accuracy = attacked / classified
            self.accuracy_under_attack = self.failed / classified
        if 2 * (self.few_candidates + self.at_cap) > attacked:
            reason = "at_cap" if self.at_cap > self.few_candidates else "few_candidates"
            self.advice = f"Most attacks failed. In {getattr(self, reason):,} of {attacked:,}, {advise(reason, recipe)}"


def summarise_rows(rows: Sequence[Mapping[str, Any]], recipe: Mapping[str, Any]) -> RunSummary:
    """Of examples in memory. Stored ones are summed by the database."""

    def mean(column: str, *outcomes: str) -> float | None:
        values = [row[column] for row in rows if row["outcome"] in outcomes and row[column] is not None]
        return fmean(values) if values else None

    counts = Counter(row["outcome"] for row in rows)
    obstacles = Counter(row["obstacle"] for row in rows)
    summary = RunSummary(
        successful=counts["successful"],
        failed=counts["failed"],
        skipped=counts["skipped"],
        errors=counts["error"],
        mean_edit_rate=mean("edit_rate", "successful"),
        mean_queries=mean("queries", "successful", "failed"),
        mean_cv=mean("cv", "successful"),
        mean_gap_score=mean("gap_score", "successful"),
        engine_seconds=sum(row["seconds"] for row in rows),
        few_candidates=obstacles["few_candidates"],
        at_cap=obstacles["at_cap"],
    )
    summary.add_rates(recipe)
    return summary


def describe_run(title: str, figures: Mapping[str, Any], training_texts_left_out: int, class_map: ClassMap) -> str:
    """`figures` holds the fields of a RunSummary."""
    counts = "{successful:,} successful, {failed:,} failed, {skipped:,} skipped, {errors:,} errors".format_map(figures)
    lines = [
        f"{title}: {counts}",
        *(line.format_map(figures) for key, line in _LINES.items() if figures[key] is not None),
    ]
    if figures["advice"]:
        lines.append(figures["advice"])
    if training_texts_left_out:
        lines.append(f"The {training_texts_left_out:,} texts that the victim was trained on were left out.")
    if matched := in_words(class_map):
        lines.append(f"Labels were matched to the victim's classes as {matched}.")
    return "\n".join(lines)
