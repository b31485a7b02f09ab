"""A report's figures, arranged in tables."""

from typing import NamedTuple

from annotation.reports.charts.canvas import SIMULATED, Table
from annotation.reports.measures import PERCENT, POINTS, Measure, measure_of, show_p
from annotation.reports.schema import Findings, Interval, Report

HOLM = (
    "Within each task, p-values are Holm-corrected over the pairs of methods and, separately, over the tests against "
    "originals or chance."
)


class Column(NamedTuple):
    heading: str
    measure: Measure
    figures: dict[str, Interval]  # by method


def columns(findings: Findings) -> list[Column]:
    """Every figure that is reported per method, for the tasks that ran."""
    validated = findings["validated"].items()
    found = [
        Column("Success rate", PERCENT, {method: v["success_rate"] for method, v in validated}),
        Column("Validity", PERCENT, {method: v["validity"] for method, v in validated}),
        Column("Validated rate", PERCENT, {method: v["validated_rate"] for method, v in validated}),
    ]
    for task, result in findings["tasks"].items():
        methods = result["methods"].items()
        top = "Rated 4 or 5" if result["scale"] == [1, 5] else "In the top quarter"
        found += [
            Column(measure_of(task).name, measure_of(task), dict(methods)),
            Column(top, PERCENT, {method: m["similar"] for method, m in methods if m["similar"]}),
            Column("d′", POINTS, {method: m["d_prime"] for method, m in methods if m["d_prime"]}),
        ]
    return [column for column in found if any(figure["mean"] is not None for figure in column.figures.values())]


def by_method(findings: Findings) -> Table:
    shown = columns(findings)
    methods = dict.fromkeys(method for column in shown for method in column.figures)
    rows = [[m, *(c.measure.show_interval(c.figures[m]) if m in c.figures else "–" for c in shown)] for m in methods]
    return Table(["Method", *(column.heading for column in shown)], rows)


def by_measure(findings: Findings) -> Table:
    """The same with a column for each method, which suits a narrow page."""
    table = by_method(findings)
    header, *rows = map(list, zip(table.header, *table.rows, strict=True))
    return Table(["Measure", *header[1:]], rows)


def differences(findings: Findings) -> Table:
    rows = [
        [measure_of(task).name, f"{c['a']} − {c['b']}", measure_of(task).show_difference(c), show_p(c["p"])]
        for task, result in findings["tasks"].items()
        for c in result["comparisons"] + result["against_originals"]
    ]
    return Table(["Measure", "Pair", "Difference", "p (Holm)"], rows)


def with_and_without_exclusions(report: Report) -> Table | None:
    """Did leaving people out change anything?"""
    if (everyone := report["with_excluded"]) is None:
        return None
    reported = {column.heading: column.figures for column in columns(report)}
    nothing = Interval(mean=None, low=None, high=None)
    rows = [
        [f"{heading}: {method}", *map(measure.show_interval, (reported.get(heading, {}).get(method, nothing), figure))]
        for heading, measure, figures in columns(everyone)
        for method, figure in figures.items()
        if heading != "Success rate"
    ]
    for task, result in everyone["tasks"].items():
        measure = measure_of(task)
        for pair in zip(report["tasks"][task]["comparisons"], result["comparisons"], strict=True):
            cells = (measure.show_difference(c) + (", clear" if c["clear"] else "") for c in pair)
            rows.append([f"{measure.name}: {pair[0]['a']} − {pair[0]['b']}", *cells])
    return Table(["Figure", "As reported", "With excluded volunteers"], rows)


def against_truth(report: Report, effects: dict[str, dict[str, float]]) -> Table:
    """A simulation's true values beside what the study made of them."""
    rows = [
        [
            f"{measure_of(task).name}: {method}",
            measure_of(task).show(effects[task][method]),
            measure_of(task).show_interval(found),
        ]
        for task, result in report["tasks"].items()
        for method, found in result["methods"].items()
    ]
    return Table(["Figure", "True value", "Found"], rows)


def cautions(report: Report) -> list[str]:
    """What must travel with the figures wherever they go."""
    return [*marks(report), *caveats(report)]


def marks(report: Report) -> list[str]:
    """The cautions to read before the figures."""
    return [f"{SIMULATED}."] * report["simulated"] + ["Provisional: the study is not closed."] * report["provisional"]


def caveats(report: Report) -> list[str]:
    return [*report["warnings"], *unrepresented(report)]


def unrepresented(report: Report) -> list[str]:
    """A caution, if one of the two strata behind a validated rate has no ratings."""
    shares = [
        f"{name} {v['represented']:.0%}" for name, v in report["validated"].items() if 0 < v["represented"] < 0.995
    ]
    caution = (
        f"The rated examples stand for only part of the successes ({', '.join(shares)}). Validity takes the rest to "
        "be alike, which may flatter a method."
    )
    return [caution] if shares else []
