"""Writes a report's tables as LaTeX, Markdown and CSV."""

from annotation.analysis.schema import Report, all_comparisons
from annotation.reports.captions import differences_caption, figures_caption, length_limit, reminder
from annotation.reports.result_tables import by_measure, by_method, differences, paper_columns
from attacks.formats.latex import latex_tables
from attacks.formats.text_table import escape_markdown
from attacks.formats.writers import write_csv


def markdown(report: Report) -> str:
    blocks = [escape_markdown(str(figures_caption(report))), by_method(report).markdown()]
    if (gaps := differences(report)).rows:
        blocks += [escape_markdown(str(differences_caption(report))), gaps.markdown()]
    return "\n\n".join(blocks) + "\n"


def latex(report: Report) -> str:
    lead, notes = figures_caption(report)
    tables = [latex_tables(by_measure(report), lead, notes=notes, reminder=reminder(report))]
    if (gaps := differences(report)).rows:
        lead, notes = differences_caption(report)
        tables.append(latex_tables(gaps, lead, notes=notes, reminder=reminder(report), grouped=True))
    return "\n".join([r"% Needs \usepackage{booktabs}.", *tables])


def csv(report: Report) -> str:
    """Each row holds one figure, unrounded, for plotting."""
    figures = [
        (column.heading, method, None, figure["mean"], figure["low"], figure["high"], None, False)
        for column in paper_columns(report)
        for method, figure in column.figures.items()
    ]
    gaps = [
        (measure.name, c["a"], c["b"], c["difference"], c["low"], c["high"], c["p"], c["shared"])
        for measure, c in all_comparisons(report)
    ]
    header = ["measure", "method", "minus", "estimate", "low", "high", "p_holm", "provisional", "simulated"]
    about = (report["provisional"], report["simulated"], length_limit(report))
    rows = [(*row, *about, shared) for *row, shared in figures + gaps]
    return b"".join(write_csv([*header, "limited_to", "on_shared_sources"], rows)).decode()


# Extension -> the writer and its content type.
FORMATS = {"tex": (latex, "application/x-tex"), "md": (markdown, "text/markdown"), "csv": (csv, "text/csv")}
