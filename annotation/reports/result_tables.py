"""A report's figures, arranged in tables."""

from typing import NamedTuple

from annotation.analysis.schema import Comparison, Findings, Report, all_comparisons, measured
from annotation.questions.measures import Measure
from annotation.reports.captions import length_limit
from annotation.terms import ORIGINAL
from attacks.formats.figures import PERCENT, POINTS, UNKNOWN, Interval, Unit, score_unit
from attacks.formats.text_table import TextTable

_SUCCESS_RATE = ("", "success_rate")  # the one figure that does not depend on who answered


class Column(NamedTuple):
    key: tuple[str, str]  # its measure's, if it has one, and the figure's. Two columns may have the same heading.
    heading: str
    unit: Unit
    figures: dict[str, Interval]  # by method
    scope: str = ""  # the texts that it is limited to, for a figure that readers take to be about the whole data set

    @property
    def title(self) -> str:
        return _scoped(self.heading, self.scope)


def _scoped(heading: str, scope: str) -> str:
    return f"{heading}, {scope}" if scope else heading


def show_p(p: float | None) -> str:
    if p is None:
        return "–"
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def show_difference(measure: Measure, comparison: Comparison) -> str:
    gap, low, high = (measure.unit.show_gap(comparison[key]) for key in ("difference", "low", "high"))
    return gap if comparison["low"] is None else f"{gap} ({low} to {high})"


def columns(findings: Findings, scope: str = "") -> list[Column]:
    """Every figure that is reported per method, for the tasks that ran."""
    first_lineup = next((measure.key for measure, _ in measured(findings) if measure.has_false_alarms), None)
    validated = findings["validated"].items()
    found = [
        Column(_SUCCESS_RATE, "Success rate", PERCENT, {m: v["success_rate"] for m, v in validated}, scope),
        Column(("", "validity"), "Validity", PERCENT, {m: v["validity"] for m, v in validated}),
        Column(("", "rate"), "Validated rate", PERCENT, {m: v["validated_rate"] for m, v in validated}, scope),
    ]
    for measure, result in measured(findings):
        methods = result["methods"].items()
        similar = {method: m["similar"] for method, m in methods if m["similar"]}
        found += [
            Column((measure.key, "mean"), measure.name, measure.unit, dict(methods)),
            Column((measure.key, "similar"), f"Rated {measure.top}", PERCENT, similar),
            Column(
                (measure.key, "d_prime"),
                "d′" if measure.key == first_lineup else f"d′: {measure.name}",
                POINTS,
                {method: m["d_prime"] for method, m in methods if m["d_prime"]},
            ),
        ]
    return [column for column in found if any(figure["mean"] is not None for figure in column.figures.values())]


def paper_columns(report: Report) -> list[Column]:
    """People's figures, and then the automatic metrics."""
    metrics = [
        Column(
            (each["name"], "score"),
            f"Automatic metric: {each['name']}",
            score_unit(figure["mean"] for figure in means.values()),
            dict(means),
        )
        for each in report["metrics"]
        if (means := each["methods"])
    ]
    return [*columns(report, length_limit(report)), *metrics]


def methods_in(shown: list[Column]) -> list[str]:
    return list(dict.fromkeys(method for column in shown for method in column.figures))


def by_method(report: Report) -> TextTable:
    shown = paper_columns(report)
    rows = [
        [m, *(c.unit.show_interval(c.figures[m]) if m in c.figures else "–" for c in shown)] for m in methods_in(shown)
    ]
    return TextTable(["Method", *(column.title for column in shown)], rows)


def side_by_side(reports: dict[str, Report]) -> TextTable:
    """A column for each report, such as those of groups of volunteers or of waves."""
    found = [columns(report) for report in reports.values()]
    figures = [{(c.key, method): figure for c in shown for method, figure in c.figures.items()} for shown in found]
    every = [column for shown in found for column in shown]
    distinct = {column.key: column for column in every if column.key != _SUCCESS_RATE}
    rows = [
        [f"{heading}: {method}", *(unit.show_interval(each.get((key, method), UNKNOWN)) for each in figures)]
        for key, heading, unit, *_ in distinct.values()
        for method in methods_in([column for column in every if column.key == key])
    ]
    headings = (f"{_scoped(name, length_limit(r))} (n = {r['counts']['raters']:,})" for name, r in reports.items())
    return TextTable(["Figure", *headings], rows)


def by_measure(report: Report) -> TextTable:
    """The table `by_method` with a column for each method, which suits a narrow page."""
    table = by_method(report)
    header, *rows = map(list, zip(table.header, *table.rows, strict=True))
    return TextTable(["Measure", *header[1:]], rows)


def show_basis(comparison: Comparison) -> str:
    return f"{comparison['sources']:,} {'shared' if comparison['shared'] else 'in all'}"


def differences(findings: Findings) -> TextTable:
    rows = [
        [
            measure.name,
            f"{c['a']} − {c['b']}",
            show_difference(measure, c),
            show_p(c["p"]),
            show_basis(c),
            f"{c['answers']:,}",
        ]
        for measure, c in all_comparisons(findings)
    ]
    return TextTable(["Measure", "Pair", "Difference", "p (Holm)", "Sources", "Answers"], rows)


def with_and_without_exclusions(report: Report) -> TextTable | None:
    """Shows whether leaving people out changed anything."""
    if (everyone := report["with_excluded"]) is None:
        return None
    reported = {column.key: column.figures for column in columns(report)}
    rows = [
        [f"{heading}: {method}", *map(unit.show_interval, (reported.get(key, {}).get(method, UNKNOWN), figure))]
        for key, heading, unit, figures, _ in columns(everyone)
        for method, figure in figures.items()
        if key != _SUCCESS_RATE
    ]
    found = {(measure, c["a"], c["b"]): c for measure, c in all_comparisons(report)}
    for measure, full in all_comparisons(everyone):
        if full["b"] != ORIGINAL:
            pair = (found[measure, full["a"], full["b"]], full)
            cells = (show_difference(measure, c) + (", clear" if c["clear"] else "") for c in pair)
            rows.append([f"{measure.name}: {full['a']} − {full['b']}", *cells])
    return TextTable([_scoped("Figure", length_limit(report)), "As reported", "With excluded volunteers"], rows)


def against_truth(report: Report, effects: dict[str, dict[str, float]]) -> TextTable:
    """A simulation's true values beside what the study made of them."""
    rows = [
        [
            f"{measure.name}: {method}",
            measure.unit.show(effects[measure.key][method]),
            measure.unit.show_interval(found),
        ]
        for measure, result in measured(report)
        for method, found in result["methods"].items()
        if measure.key in effects
    ]
    return TextTable(["Figure", "True value", "Found"], rows)
