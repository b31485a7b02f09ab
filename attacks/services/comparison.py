"""Runs side by side: how often they succeed, at what cost, and where in a text their edits fall."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from django.db.models.functions import Length
from django.utils.text import capfirst

from attacks.engine.metrics.placement import PLACEMENT_FIGURES
from attacks.engine.metrics.summary import RunSummary
from attacks.formats.charts import plots
from attacks.formats.charts.canvas import Chart, series_colour
from attacks.formats.figures import PERCENT, POINTS, UNKNOWN, Interval, Unit, numbers_of, score_unit
from attacks.formats.text_table import TextTable
from attacks.models import Outcome, Run, Status
from attacks.services.comparability import differences
from attacks.services.exports import RowStream
from attacks.services.paper_tables import PaperTable
from attacks.services.scores import MetricRow, metric_rows
from attacks.services.summaries import summarise

MOST_RUNS = 20
PLACED_EXAMPLES = 500  # of each run's successes, which fixes a tenth's share to about a point


@dataclass(frozen=True)
class RunComparison:
    rows: list[tuple[Run, RunSummary]]
    warnings: list[str]
    charts: dict[str, Chart]
    names: list[str]
    metrics: list[MetricRow]


class _Measure(NamedTuple):
    name: str
    unit: Unit
    figures: list[Interval]  # run by run
    about: str = ""

    def shown(self, at: int) -> str:
        return "–" if self.figures[at]["mean"] is None else self.unit.show_interval(self.figures[at])


def compare_runs(runs: Sequence[Run]) -> RunComparison:
    rows = list(summarise(runs).items())
    names = [run.method for run in runs]
    if len(set(names)) < len(names):
        names = [run.name for run in runs]
    names = [
        name if run.status == Status.DONE else f"{name} ({run.status})" for name, run in zip(names, runs, strict=True)
    ]
    charts = [_success_chart(names, [summary for _, summary in rows]), _position_chart(names, runs)]
    return RunComparison(rows, differences(runs), {chart.name: chart for chart in charts}, names, metric_rows(runs))


def comparison_table(comparison: RunComparison) -> PaperTable:
    """A run to a row when typeset, and otherwise a figure to a row."""
    measures = _measures([summary for _, summary in comparison.rows], comparison.metrics)
    cells = [[name, *(each.shown(at) for each in measures)] for at, name in enumerate(comparison.names)]
    runs = [run for run, _ in comparison.rows]
    caption = [
        "The success rate is a share of the texts that the victim gets right, and queries are a mean over those.",
        "The other figures are means over the successful examples. Brackets hold 95% intervals.",
        *map(_described, comparison.names, runs),
        *(f"{metric.name}: {metric.about}." for metric in comparison.metrics),
        *comparison.warnings,
    ]
    rows = (
        (run.name, run.method, run.victim, run.status, each.name, each.about, *numbers_of(figure))
        for each in measures
        for run, figure in zip(runs, each.figures, strict=True)
        if figure["mean"] is not None
    )
    columns = ["run", "method", "victim", "status", "measure", "about", "value", "low", "high"]
    return PaperTable(TextTable(["Run", *(each.name for each in measures)], cells), caption, RowStream(columns, rows))


def _described(name: str, run: Run) -> str:
    return f"{name}{'' if name == run.name else f' is the run “{run}”'}: {run.conditions}."


def _measures(summaries: Sequence[RunSummary], metrics: Sequence[MetricRow]) -> list[_Measure]:
    def means(field: str) -> list[Interval]:
        return [Interval(mean=getattr(summary, f"mean_{field}"), low=None, high=None) for summary in summaries]

    measures = [
        _Measure("Success rate", PERCENT, list(map(_success_rate, summaries))),
        _Measure("Words changed", PERCENT, means("edit_rate")),
        _Measure("Queries", POINTS._replace(decimals=0), means("queries")),
        *(_Measure(capfirst(about.short_title), POINTS, means(name)) for name, about in PLACEMENT_FIGURES.items()),
    ]
    for metric in metrics:
        scores = [each or UNKNOWN for each in metric.summaries]
        measures.append(_Measure(metric.name, score_unit(each["mean"] for each in scores), scores, metric.about))
    return measures


def _success_rate(summary: RunSummary) -> Interval:
    return Interval(mean=summary.success_rate, low=summary.success_low, high=summary.success_high)


def _success_chart(names: Sequence[str], summaries: Sequence[RunSummary]) -> Chart:
    rows = [
        plots.PlotRow(name, series_colour(index), _success_rate(summary))
        for index, (name, summary) in enumerate(zip(names, summaries, strict=True))
    ]
    cells = [[row.label, PERCENT.show(row.estimate["mean"]), PERCENT.show_range(row.estimate)] for row in rows]
    table = TextTable(["Run", "Success rate", "95% interval"], cells)
    return Chart("success", "Success rate", lambda canvas: plots.bars(canvas, rows), table)


def _position_chart(names: Sequence[str], runs: Sequence[Run]) -> Chart:
    shares = [edits_by_tenth(run) for run in runs]
    rows = [(name, series_colour(index), shares[index]) for index, name in enumerate(names)]
    cells = [
        [f"{tenth / 10:.0%} to {(tenth + 1) / 10:.0%}", *(f"{s[tenth]:.1%}" for s in shares)] for tenth in range(10)
    ]
    return Chart(
        "positions",
        "Where the edits fall, by tenth of the text",
        lambda canvas: plots.histograms(canvas, rows, ["start", "middle", "end"]),
        TextTable(["Part of the text", *names], cells),
    )


def edits_by_tenth(run: Run) -> list[float]:
    """The share of the edits in each tenth of a text, among the run's first successes."""
    successes = run.examples.filter(outcome=Outcome.SUCCESSFUL).order_by("position")[:PLACED_EXAMPLES]
    places = [
        (start + end) / 2 / max(length, 1)
        for edits, length in successes.values_list("edit_rows", Length("original"))
        for start, end, old, new in edits
        if not _only_reformats(run, old, new)
    ]
    return (np.histogram(places, bins=10, range=(0, 1))[0] / max(len(places), 1)).tolist()


def _only_reformats(run: Run, old: str, new: str) -> bool:
    """Another tool may have lower-cased or re-spaced its whole output, and that is no part of the attack."""
    return any(run.text_form) and "".join(old.lower().split()) == "".join(new.lower().split())
