import re
import subprocess
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.reports.studies import study_report
from annotation.reports.typesetting import latex
from attacks.formats.latex import latex_tables
from attacks.formats.text_table import TextTable
from tests.annotation.answered import answered_study
from tests.system.servers import program

NAMES = [
    *("cv", "greedy", "Mean similarity", "d′", "WORDMAMMOTH-WWW", "x" * 220, "[1]*\x00\x1b\u200b\x7f 50% & $α ≥ 1"),
    "textfooler-ag-news (textattack/bert-base-uncased_v2)",
    "“Wie wahrscheinlich ist es, dass „Donaudampfschifffahrtsgesellschaften“ so etwas schreiben würden?” " * 5,
]
FIGURES = [
    "–",
    "not enough data",
    "3.52 (3.10 to 3.94)",
    "100.0% (100.0% to 100.0%)",
    "12,345.6 (−1,234.5 to 123,456.7)",
]
PAGES = {"ACL": ("11pt,a4paper", r"\usepackage[margin=2.5cm]{geometry}"), "10pt": ("10pt", ""), "12pt": ("12pt", "")}


def random_table(random):
    names, figures = random.randint(1, 2), random.choice([0, 1, 3, 4, 6, 13])
    header = random.choices(NAMES, k=names + figures)
    usual = FIGURES[: random.randint(1, len(FIGURES))]
    rows = [random.choices(NAMES, k=names) + random.choices(usual, k=figures) for _ in range(random.choice([0, 4, 30]))]
    caption, notes = random.choice(NAMES), " ".join(random.choices(NAMES, k=random.randint(0, 3)))
    grouped = names == 2 and random.random() < 0.5
    return latex_tables(TextTable(header, rows), caption, notes=notes, names=names - grouped, grouped=grouped)


def long_table(rows):
    table = TextTable(["Measure", *"abcd"], [["Mean similarity", *["75.3% (65.8% to 82.8%)"] * 4]] * rows)
    return latex_tables(table, "People’s answers. " * 10, notes="A note on the figures. " * 45, reminder="Simulated.")


def test_a_table_takes_smaller_type_only_to_stay_whole():
    sizes = [re.findall(r"\\centering\\(\w+)", long_table(rows)) for rows in (8, 17, 30)]
    assert sizes == [["small"], ["footnotesize"], ["small", "small"]]


def test_a_later_part_refers_to_the_first_and_repeats_only_what_it_must(db):
    report = study_report(answered_study(methods="abcde", simulation={}, max_words=90))

    _, first, *later = re.findall(r"\\caption{.*", source := latex(report))[-4:]

    label = re.search(r"label{(.*)}", first)[1]
    assert source.count(f"label{{{label}}}") == source.count("Holm-corrected") == 1
    assert later == [
        rf"\caption{{Continues Table~\ref{{{label}}} (part {part} of 3). Simulated answers, not from people. "
        "Only texts of up to 90 words.}"
        for part in (2, 3)
    ]


def test_a_group_is_named_above_its_rows_in_each_part():
    table = TextTable(["Measure", "Pair", "Gap"], [[group, "pair", "1"] for group in ["A"] * 3 + ["B"] * 50])
    parts = re.findall(r"\\midrule\n(.*?)\\bottomrule", latex_tables(table, "Gaps", grouped=True), re.DOTALL)
    assert [re.findall(r"itshape (\w)", part) for part in parts] == [["A", "B"], ["B"]]
    assert sum(part.count("pair") for part in parts) == 53


@pytest.mark.parametrize("page", PAGES)
def test_every_table_fits_a_two_column_page_when_compiled(db, tmp_path, page):
    random, (options, preamble) = Random(page), PAGES[page]
    tables = [latex(study_report(answered_study(methods=NAMES[:2] + NAMES[-2:-1])))]
    tables += [long_table(rows) for rows in range(12, 20)]  # about where a page is full
    tables += [random_table(random) for _ in range(8)]
    body = "\n".join(tables).replace(r"\end{table*}", r"\end{table*}\clearpage")
    (tmp_path / "paper.tex").write_text(
        rf"\documentclass[twocolumn,{options}]{{article}}{preamble}\usepackage{{booktabs}}\begin{{document}}"
        f"\n{body}\n\\end{{document}}"
    )

    command = [program("pdflatex"), "-halt-on-error", "-draftmode", "paper"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)

    log = done.stdout.decode(errors="replace")
    assert done.returncode == 0, log[-1000:]
    assert re.findall(r"Overfull \\hbox.*|Float too large.*", log) == []


@given(st.integers(0, 14), st.integers(0, 70), st.text())
def test_each_figure_is_set_once_within_the_line_and_with_no_control_character(columns, rows, name):
    figures = [[f"{row}.{column}" for column in range(columns)] for row in range(rows)]
    table = TextTable([name] * (1 + columns), [[name, *row] for row in figures])

    source = latex_tables(table, name)

    assert source.replace("\n", "").isprintable()
    bodies = "".join(re.findall(r"\\midrule\n(.*?)\\bottomrule", source, re.DOTALL))
    assert sorted(re.findall(r"\\centering (\S+)", bodies)) == sorted(figure for row in figures for figure in row)
    for gap, spec in re.findall(r"tabcolsep}{([\d.]+).*\n\\begin{tabular}(.*)", source):
        widths = list(map(float, re.findall(r"p{([\d.]+)", spec)))
        assert sum(widths) + 2 * float(gap) * (len(widths) - 1) <= 1
