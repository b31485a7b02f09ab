"""The charts of a report."""

from collections.abc import Iterator
from dataclasses import replace

from annotation.analysis.schema import MethodResult, Report, TaskResult
from annotation.models import ORIGINAL
from annotation.questions import MEANING_TASK, TASKS, Task
from annotation.reports.tables import SIMULATED, TOP_RATINGS, show_p
from attacks.formats.charts import plots
from attacks.formats.charts.canvas import Chart, series_colour
from attacks.formats.figures import PERCENT, POINTS, UNKNOWN
from attacks.formats.text_table import TextTable


def report_charts(report: Report) -> dict[str, Chart]:
    footnote = SIMULATED if report["simulated"] else ""
    return {chart.name: replace(chart, footnote=footnote) for chart in _charts(report)}


def method_colour(report: Report, method: str) -> str:
    """One colour for a method on every chart of a study."""
    return "baseline" if method == ORIGINAL else series_colour(list(report["attacks"]).index(method))


def _charts(report: Report) -> Iterator[Chart]:
    if report["validated"]:
        yield _validated(report)
    for task in report["tasks"]:
        yield _means(report, TASKS[task])
    if MEANING_TASK.name in report["tasks"]:
        yield _ratings(report["tasks"][MEANING_TASK.name])


def _validated(report: Report) -> Chart:
    rows, cells = [], []
    for method, figures in report["validated"].items():
        raw, valid, rate = figures["success_rate"], figures["validity"], figures["validated_rate"]
        has_rate = raw["mean"] is not None
        label = method if has_rate else f"{method} (validity)"
        rows.append(plots.PlotRow(label, method_colour(report, method), rate if has_rate else valid, raw))
        rates = [PERCENT.show_interval(figure) if has_rate else "no failures logged" for figure in (raw, rate)]
        cells.append([method, rates[0], PERCENT.show_interval(valid), rates[1]])
    table = TextTable(["Method", "Raw success rate", "Validity", "Validated success rate"], cells)
    return Chart("validated", "Human-validated success rate", lambda canvas: plots.bars(canvas, rows), table)


def _means(report: Report, task: Task) -> Chart:
    measure, result = task.measure, report["tasks"][task.name]
    methods = result["methods"]
    labels = {method: method for method in methods} | {ORIGINAL: measure.originals}
    rows = [plots.PlotRow(labels[method], method_colour(report, method), methods[method]) for method in methods]
    mark = methods[ORIGINAL]["mean"] if ORIGINAL in methods else task.chance

    def columns(figures: MethodResult) -> dict[str, str]:
        cells = {measure.name: task.unit.show_interval(figures)}
        if task.has_false_alarms:
            cells["d′"] = POINTS.show_interval(figures["d_prime"]) if figures["d_prime"] else "–"
        if task.chance is not None:
            cells["p, against guessing"] = show_p(figures["p_chance"])
        counts = {"Answers": figures["n"], "Raters": figures["raters"], "Sources": figures["sources"]}
        return cells | {heading: f"{count:,}" for heading, count in counts.items()}

    cells = {labels[method]: columns(figures) for method, figures in methods.items()}
    table = TextTable(
        ["Method", *next(iter(cells.values()), ())], [[name, *row.values()] for name, row in cells.items()]
    )
    scale = result["scale"]
    return Chart(task.name, measure.name, lambda canvas: plots.intervals(canvas, rows, task.unit, scale, mark), table)


def _ratings(result: TaskResult) -> Chart:
    rows = [
        (method, figures["distribution"] or [], figures["similar"] or UNKNOWN)
        for method, figures in result["methods"].items()
    ]
    cells = [[method, *(f"{n:,}" for n in counts), PERCENT.show_interval(similar)] for method, counts, similar in rows]
    table = TextTable(["Method", *"12345", f"At {TOP_RATINGS}"], cells)
    return Chart(
        "ratings", f"All ratings, and the share at {TOP_RATINGS}", lambda canvas: plots.stacks(canvas, rows), table
    )
