"""The charts of a report."""

from collections.abc import Iterator
from dataclasses import replace

from annotation.models import ORIGINAL
from annotation.reports.charts import plots
from annotation.reports.charts.canvas import Chart, Table, series_colour
from annotation.reports.measures import PERCENT, POINTS, measure_of, show_p
from annotation.reports.schema import Interval, MethodResult, Report, TaskResult
from annotation.stats.estimates import Scale


def report_charts(report: Report) -> dict[str, Chart]:
    return {chart.name: replace(chart, simulated=report["simulated"]) for chart in _charts(report)}


def method_colour(report: Report, method: str) -> str:
    """One colour for a method on every chart of a study."""
    return "baseline" if method == ORIGINAL else series_colour(list(report["attacks"]).index(method))


def _charts(report: Report) -> Iterator[Chart]:
    if report["validated"]:
        yield _validated(report)
    for task in report["tasks"]:
        yield _means(report, task)
    if "similarity" in report["tasks"]:
        yield _ratings(report["tasks"]["similarity"])


def _validated(report: Report) -> Chart:
    rows, cells = [], []
    for method, figures in report["validated"].items():
        raw, valid, rate = figures["success_rate"], figures["validity"], figures["validated_rate"]
        has_rate = raw["mean"] is not None
        label = method if has_rate else f"{method} (validity)"
        rows.append(plots.Row(label, method_colour(report, method), rate if has_rate else valid, raw))
        rates = [PERCENT.show_interval(figure) if has_rate else "no failures logged" for figure in (raw, rate)]
        cells.append([method, rates[0], PERCENT.show_interval(valid), rates[1]])
    table = Table(["Method", "Raw success rate", "Validity", "Validated success rate"], cells)
    return Chart("validated", "Human-validated success rate", lambda canvas: plots.bars(canvas, rows), table)


def _means(report: Report, task: str) -> Chart:
    measure, result = measure_of(task), report["tasks"][task]
    methods = result["methods"]
    labels = {method: method for method in methods} | {ORIGINAL: measure.originals}
    rows = [plots.Row(labels[method], method_colour(report, method), methods[method]) for method in methods]
    mark = methods[ORIGINAL]["mean"] if ORIGINAL in methods else measure.chance

    def columns(figures: MethodResult) -> dict[str, str]:
        cells = {measure.name: measure.show_interval(figures)}
        if task == "lineup":
            cells["d′"] = POINTS.show_interval(figures["d_prime"]) if figures["d_prime"] else "–"
        if measure.chance is not None:
            cells["p, against guessing"] = show_p(figures["p_chance"])
        counts = {"Answers": figures["n"], "Raters": figures["raters"], "Sources": figures["sources"]}
        return cells | {heading: f"{count:,}" for heading, count in counts.items()}

    cells = {labels[method]: columns(figures) for method, figures in methods.items()}
    table = Table(["Method", *next(iter(cells.values()), ())], [[name, *row.values()] for name, row in cells.items()])
    scale = Scale(*result["scale"])
    return Chart(task, measure.name, lambda canvas: plots.intervals(canvas, rows, measure, scale, mark), table)


def _ratings(result: TaskResult) -> Chart:
    rows = [
        (method, figures["distribution"] or [], figures["similar"] or Interval(mean=None, low=None, high=None))
        for method, figures in result["methods"].items()
    ]
    cells = [[method, *(f"{n:,}" for n in counts), PERCENT.show_interval(similar)] for method, counts, similar in rows]
    table = Table(["Method", *"12345", "At 4 or 5"], cells)
    return Chart("ratings", "All ratings, and the share at 4 or 5", lambda canvas: plots.stacks(canvas, rows), table)
