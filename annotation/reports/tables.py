"""A report's figures as tables for a paper: LaTeX, Markdown, CSV and plain text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from annotation.reports.charts.canvas import SIMULATED, Table
from annotation.reports.measures import MEASURES, PERCENT, POINTS, Measure, show_p
from annotation.reports.schema import Findings, Interval, Report
from attacks.formats.writers import write_csv

_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": "$<$",
    ">": "$>$",
    "[": "{[}",  # these two would be read as arguments of the line break before them
    "*": "{*}",
    "−": "$-$",
    "–": "--",
    "′": "$'$",
    "\n": " ",
}
_MARKDOWN_SPECIAL = re.compile(r"[\\`*_|\[\]&]|<(?! )")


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
            Column(MEASURES[task].name, MEASURES[task], dict(methods)),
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
        [MEASURES[task].name, f"{c['a']} − {c['b']}", MEASURES[task].show_difference(c), show_p(c["p"])]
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
        measure = MEASURES[task]
        for pair in zip(report["tasks"][task]["comparisons"], result["comparisons"], strict=True):
            cells = (measure.show_difference(c) + (", clear" if c["clear"] else "") for c in pair)
            rows.append([f"{measure.name}: {pair[0]['a']} − {pair[0]['b']}", *cells])
    return Table(["Figure", "As reported", "With excluded volunteers"], rows)


def markdown(report: Report) -> str:
    blocks = []
    for caption, table in _captioned(report):
        header, *rows = ([_escape_markdown(cell) for cell in row] for row in [table.header, *table.rows])
        lines = [header, ["---"] * len(header), *rows]
        blocks += [_escape_markdown(caption), "\n".join(f"| {' | '.join(line)} |" for line in lines)]
    return "\n\n".join(blocks) + "\n"


def latex(report: Report) -> str:
    lines = [r"% Needs \usepackage{booktabs}."]
    for number, (caption, table) in enumerate(_captioned(report)):
        rows = [_latex_row(row) for row in table.rows] if number else list(_intervals_beneath(table))
        header = [rf"\shortstack{{{_escape_latex(cell).replace(' ', chr(92) * 2, 1)}}}" for cell in table.header]
        lines += [
            r"\begin{table*}",
            r"\centering\small\setlength{\tabcolsep}{4pt}",
            rf"\begin{{tabular}}{{{'llrr' if number else 'l' + 'c' * (len(header) - 1)}}}",
            r"\toprule",
            _latex_row(table.header) if number else " & ".join(header) + r" \\",
            r"\midrule",
            *rows,
            r"\bottomrule",
            r"\end{tabular}",
            rf"\caption{{{_escape_latex(caption)}}}",
            r"\end{table*}" + "\n",
        ]
    return "\n".join(lines)


def csv(report: Report) -> str:
    """Unrounded, one figure a row, for plotting."""
    figures = [
        (column.heading, method, None, figure["mean"], figure["low"], figure["high"], None)
        for column in columns(report)
        for method, figure in column.figures.items()
    ]
    gaps = [
        (MEASURES[task].name, c["a"], c["b"], c["difference"], c["low"], c["high"], c["p"])
        for task, result in report["tasks"].items()
        for c in result["comparisons"] + result["against_originals"]
    ]
    header = ["measure", "method", "minus", "estimate", "low", "high", "p_holm", "provisional", "simulated"]
    rows = [(*row, report["provisional"], report["simulated"]) for row in figures + gaps]
    return b"".join(write_csv(header, rows)).decode()


# Extension -> the writer and its content type.
FORMATS = {"tex": (latex, "application/x-tex"), "md": (markdown, "text/markdown"), "csv": (csv, "text/csv")}


def plain(table: Table) -> str:
    rows = [table.header, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def cautions(report: Report) -> list[str]:
    """What must travel with the figures wherever they go."""
    marks = [f"{SIMULATED}."] * report["simulated"] + ["Provisional: the study is not closed."] * report["provisional"]
    return marks + report["warnings"]


def _captioned(report: Report) -> Iterator[tuple[str, Table]]:
    counts, marks = report["counts"], cautions(report)
    size = f"{counts['answers']:,} answers from {counts['raters']:,} raters on {counts['sources']:,} source texts"
    caption = f"Human evaluation: {size}. In brackets, 95% intervals that allow for repeated raters and sources."
    if "lineup" in report["tasks"]:
        caption += " The detection ratio of originals is the false-alarm rate."
    yield " ".join([*marks, caption]), by_method(report)
    if (gaps := differences(report)).rows:
        caption = "Differences with 95% intervals, in points of the scale or percentage points, and Holm-corrected p."
        yield " ".join([*marks, caption]), gaps


def _intervals_beneath(table: Table) -> Iterator[str]:
    """Two lines a method, which keeps the table within a page's width."""
    for method, *cells in table.rows:
        parts = [cell.replace("% to ", ", ").replace(" to ", ", ").partition(" (") for cell in cells]
        yield _latex_row([method, *(estimate for estimate, _, _ in parts)])
        ranges = (rf"{{\scriptsize ({_escape_latex(ends.replace('%', ''))}}}" if ends else "" for *_, ends in parts)
        yield " & ".join(["", *ranges]) + r" \\"


def _latex_row(cells: list[str]) -> str:
    return " & ".join(map(_escape_latex, cells)) + r" \\"


def _escape_latex(text: str) -> str:
    return text.translate(str.maketrans(_LATEX))


def _escape_markdown(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", " ".join(text.split()))
