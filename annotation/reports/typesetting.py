"""A report's tables as LaTeX, Markdown, CSV and plain text."""

import re
from collections.abc import Iterator

from annotation.reports.charts.canvas import Table
from annotation.reports.measures import measure_of
from annotation.reports.schema import Report
from annotation.reports.tables import HOLM, by_method, caveats, columns, differences, marks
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
        (measure_of(task).name, c["a"], c["b"], c["difference"], c["low"], c["high"], c["p"])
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


def _captioned(report: Report) -> Iterator[tuple[str, Table]]:
    counts = report["counts"]
    size = f"{counts['answers']:,} answers from {counts['raters']:,} raters on {counts['sources']:,} source texts"
    caption = f"Human evaluation: {size}. In brackets, 95% intervals that allow for repeated raters and sources."
    if "lineup" in report["tasks"]:
        caption += " The detection ratio of originals is the false-alarm rate."
    yield " ".join([*marks(report), caption, *caveats(report)]), by_method(report)
    if (gaps := differences(report)).rows:
        caption = f"Differences with 95% intervals, in points of the scale or percentage points. {HOLM}"
        yield " ".join([*marks(report), caption, *report["warnings"]]), gaps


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
