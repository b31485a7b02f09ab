"""Writes our figures beside the published ones, in Markdown."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean, stdev

from attacks.engine.metrics.intervals import Z_95, wilson
from attacks.engine.metrics.placement import EditMetrics
from attacks.formats.charts import plots
from attacks.formats.charts.canvas import Chart
from attacks.formats.text_table import TextTable
from attacks.reproduction.plan import COSINES, EUCLIDEAN, FIGURE_2, TABLE_1, TABLE_4, Experiment

Outcomes = list[EditMetrics | None]  # for each review; none if the attack failed


def write_report(folder: Path, outcomes: Mapping[str, Outcomes], accuracy: float) -> Path:
    def success(experiment: Experiment) -> str:
        rate, low, high = _rate(outcomes[experiment.name])
        published = "" if experiment.published is None else f"; paper {100 * experiment.published:.1f}"
        return f"{100 * rate:.1f} ({100 * low:.1f}-{100 * high:.1f}){published}"

    black_box = [[name, *(success(column[name]) for column in TABLE_1.values())] for name in TABLE_1[0.1]]
    by_cosine = TextTable(
        ["Cosine", *FIGURE_2],
        [[f"{cosine:.4f}", *map(success, row)] for cosine, *row in zip(COSINES, *FIGURE_2.values(), strict=True)],
    )
    by_weight = [[name, success(each), *_placement(each, outcomes[each.name])] for name, each in TABLE_4.items()]
    sections = [
        "# The paper's experiments, run again",
        f"The CNN gets {accuracy:.1%} of the held-out reviews right (paper: 89%). Success rates are percentages of the "
        "reviews that it gets right. Brackets hold 95% intervals.",
        f"## Table 1: black-box attacks on {len(outcomes[TABLE_1[0.1]['GA'].name])} reviews",
        TextTable(["Method", *(f"At most {cap:.0%} of words" for cap in TABLE_1)], black_box).markdown(),
        f"## Figure 2: white-box attacks on {max(map(len, outcomes.values()))} reviews, by cosine threshold",
        TextTable(["Method", "Success"], [[name, success(each)] for name, each in EUCLIDEAN.items()]).markdown(),
        "![Success by cosine threshold](figure-2.svg)",
        by_cosine.markdown(),
        "## Table 4: the order of edits",
        TextTable(["Order", "Success", "CV", "Gap score", "Edits in the first tenth"], by_weight).markdown(),
    ]
    lines = {name: [_rate(outcomes[each.name]) for each in line] for name, line in FIGURE_2.items()}
    ticks = [f"{cosine:.2f}" for cosine in COSINES]
    title = "Success rate, by the smallest cosine between a word and its swap"
    figure = Chart("figure-2", title, lambda canvas: plots.lines(canvas, lines, ticks), by_cosine)
    (folder / "figure-2.svg").write_text(figure.standalone(), encoding="utf-8")
    report = folder / "report.md"
    report.write_text("\n\n".join(sections) + "\n", encoding="utf-8")
    return report


def _rate(outcomes: Outcomes) -> tuple[float, float, float]:
    rate = fmean(outcome is not None for outcome in outcomes)
    return rate, *wilson(rate, len(outcomes))


def _placement(experiment: Experiment, outcomes: Outcomes) -> list[str]:
    """Where the edits lie, in the successes that have at least two."""
    several = [outcome for outcome in outcomes if outcome and outcome.cv is not None]
    published = "" if experiment.published_cv is None else f"; paper {experiment.published_cv}"
    return [
        _mean([outcome.cv or 0 for outcome in several]) + published,
        _mean([outcome.gap_score or 0 for outcome in several]),
        _mean([fmean(position <= outcome.words / 10 for position in outcome.positions) for outcome in several]),
    ]


def _mean(values: Sequence[float]) -> str:
    if len(values) < 2:
        return "too few"
    mean, half = fmean(values), Z_95 * stdev(values) / math.sqrt(len(values))
    return f"{mean:.2f} ({mean - half:.2f}-{mean + half:.2f})"
