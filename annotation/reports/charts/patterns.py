"""How answers move with the number and the spread of a variant's edits."""

from typing import NamedTuple

import numpy as np

from annotation.models import Kind, Method, Study
from annotation.questions import TASKS
from annotation.reports.charts import plots
from annotation.reports.charts.canvas import Chart, Table
from annotation.reports.findings import interval
from annotation.reports.measures import in_report_order, measure_of
from annotation.reports.studies import load_answers, method_codes
from annotation.reports.table import AnswerTable
from annotation.stats.distributions import Floats
from annotation.stats.estimates import mean


class Feature(NamedTuple):
    title: str
    explanation: str
    number_format: str


FEATURES = {
    "edit_rate": Feature("Share of words changed", "Do more edits make a text less convincing?", ".1%"),
    "cv": Feature(
        "CV of edit positions",
        "The standard deviation of the edits’ positions over their mean. It grows when edits crowd the start of the "
        "text, so it is no measure of spread. It needs two edits.",
        ".2f",
    ),
    "gap_score": Feature(
        "Gap score",
        "1 when the edits are evenly spread, and near 0 when they stand together. It needs two edits.",
        ".2f",
    ),
}


def pattern_charts(study: Study, only: Method | None = None) -> dict[str, list[Chart]]:
    """For each feature and task: the mean answer in each quarter of the variants, from the lowest to the highest."""
    methods = list(study.methods.all())
    variants = study.items.filter(kind=Kind.DATA, method__in=[only] if only else methods)
    items = np.array(variants.values_list("source", "method", *FEATURES), dtype=float).reshape(-1, 2 + len(FEATURES))
    table = load_answers(study, methods)
    table = table.where(~table.excluded)

    width = len(table.method_names)
    item_keys = items[:, 0].astype(np.int64) * width + method_codes(methods, items[:, 1].astype(np.int64))
    answer_keys = table.sources * width + table.methods
    charts = {}
    for column, feature in enumerate(FEATURES, start=2):
        by_key = np.full(max(item_keys.max(initial=0), answer_keys.max(initial=0)) + 1, np.nan)
        by_key[item_keys] = items[:, column]
        tasks = in_report_order(table.tasks_asked)
        charts[feature] = [_chart(study, table, task, feature, by_key[answer_keys]) for task in tasks]
    return charts


def _chart(study: Study, table: AnswerTable, task: str, name: str, amounts: Floats) -> Chart:
    feature, measure, scale = FEATURES[name], measure_of(task), table.scale_of(task)
    known = (table.tasks == TASKS[task].code) & ~np.isnan(amounts)
    table, amounts = table.where(known), amounts[known]
    quarters = np.searchsorted(np.quantile(amounts, [0.25, 0.5, 0.75]), amounts) if len(amounts) else amounts
    rows, cells = [], []
    for quarter in np.unique(quarters):
        inside = quarters == quarter
        ends = (f"{end:{feature.number_format}}" for end in (amounts[inside].min(), amounts[inside].max()))
        row = plots.Row(" to ".join(dict.fromkeys(ends)), "series-0", interval(mean(table.sample(inside), scale)))
        rows.append(row)
        cells.append([row.label, measure.show_interval(row.estimate), f"{inside.sum():,}"])
    return Chart(
        f"{task}-by-{name.replace('_', '-')}",
        f"{measure.name}, by {feature.title if name == 'cv' else feature.title.lower()}",
        lambda canvas: plots.intervals(canvas, rows, measure, scale),
        Table([feature.title, measure.name, "Answers"], cells),
        study.simulated,
    )
