"""Writes a report's tables as LaTeX, Markdown and CSV."""

from collections.abc import Iterable

from annotation.analysis.schema import Report, measured
from annotation.questions.measures import uncapitalised
from annotation.reports.tables import HOLM, Column, by_method, caveats, columns, differences, marks, methods_in
from attacks.formats.figures import UNKNOWN
from attacks.formats.text_table import escape_markdown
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
    "“": "``",
    "”": "''",
    "\n": " ",
}
_LINE_BREAK = r"\\"
_LATEX_TABLE = r"""\begin{table*}
\centering\small\setlength{\tabcolsep}{4pt}
\begin{tabular}{%s}
\toprule
%s
\midrule
%s\bottomrule
\end{tabular}
\caption{%s}
\end{table*}
"""


def markdown(report: Report) -> str:
    blocks = [escape_markdown(_figures_caption(report)), by_method(report).markdown()]
    if (gaps := differences(report)).rows:
        blocks += [escape_markdown(_differences_caption(report)), gaps.markdown()]
    return "\n\n".join(blocks) + "\n"


def latex(report: Report) -> str:
    # Headings take two lines and intervals go beneath their estimates, to keep the table narrow.
    shown = columns(report)
    headings = [_escape(heading).replace(" ", _LINE_BREAK, 1) for heading in ["Method", *(c.heading for c in shown)]]
    rows = [[rf"\shortstack{{{heading}}}" for heading in headings]]
    for method in methods_in(shown):
        estimates = (c.unit.show(c.figures[method]["mean"]) if method in c.figures else "–" for c in shown)
        rows += [[_escape(cell) for cell in (method, *estimates)], ["", *(_small_range(c, method) for c in shown)]]
    tables = [_latex_table("l" + "c" * len(shown), rows, _figures_caption(report))]
    if (gaps := differences(report)).rows:
        rows = [[_escape(cell) for cell in row] for row in [gaps.header, *gaps.rows]]
        tables.append(_latex_table("llrr", rows, _differences_caption(report)))
    return "\n".join([r"% Needs \usepackage{booktabs}.", *tables])


def csv(report: Report) -> str:
    """Each row holds one figure, unrounded, for plotting."""
    figures = [
        (column.heading, method, None, figure["mean"], figure["low"], figure["high"], None)
        for column in columns(report)
        for method, figure in column.figures.items()
    ]
    gaps = [
        (measure.name, c["a"], c["b"], c["difference"], c["low"], c["high"], c["p"])
        for measure, result in measured(report)
        for c in result["comparisons"] + result["against_originals"]
    ]
    header = ["measure", "method", "minus", "estimate", "low", "high", "p_holm", "provisional", "simulated"]
    rows = [(*row, report["provisional"], report["simulated"]) for row in figures + gaps]
    return b"".join(write_csv(header, rows)).decode()


# Extension -> the writer and its content type.
FORMATS = {"tex": (latex, "application/x-tex"), "md": (markdown, "text/markdown"), "csv": (csv, "text/csv")}


def _figures_caption(report: Report) -> str:
    counts = report["counts"]
    size = f"{counts['answers']:,} answers from {counts['raters']:,} raters on {counts['sources']:,} source texts"
    caption = f"Human evaluation: {size}. In brackets, 95% intervals that allow for repeated raters and sources."
    for measure, _ in measured(report):
        if measure.has_false_alarms:
            caption += f" For originals, {uncapitalised(measure.name)} is the false-alarm rate."
    return " ".join([*marks(report), caption, *caveats(report)])


def _differences_caption(report: Report) -> str:
    caption = f"Differences with 95% intervals, in points of the scale or percentage points. {HOLM}"
    return " ".join([*marks(report), caption, *report["warnings"]])


def _small_range(column: Column, method: str) -> str:
    figure = column.figures.get(method, UNKNOWN)
    low, high = (_escape(column.unit.show(end).removesuffix("%")) for end in (figure["low"], figure["high"]))
    return "" if figure["low"] is None else rf"{{\scriptsize ({low}, {high})}}"


def _latex_table(alignment: str, rows: Iterable[list[str]], caption: str) -> str:
    header, *body = (f"{' & '.join(row)} {_LINE_BREAK}" for row in rows)
    return _LATEX_TABLE % (alignment, header, "".join(f"{line}\n" for line in body), _escape(caption))


def _escape(text: str) -> str:
    return text.translate(str.maketrans(_LATEX))
