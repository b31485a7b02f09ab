"""Metrics against ratings gathered elsewhere, from a table that holds both texts of each pair."""

from collections.abc import Sequence
from itertools import product
from typing import IO

import numpy as np

from annotation.analysis.files import analyse_ratings
from annotation.analysis.model_agreement.findings import agreement_with_people
from annotation.analysis.model_agreement.schema import ModelAgreement
from annotation.analysis.model_agreement.thresholds import VALID_SHARE
from annotation.analysis.ratings import RatingFileOptions, Ratings, read_ratings
from annotation.analysis.schema import Report
from annotation.analysis.scores import ModelScores, ScoredItems
from annotation.analysis.values import stated_scale
from annotation.stats.distributions import Codes
from annotation.stats.scales import Scale
from annotation.terms import ORIGINAL
from attacks.engine.metrics.registry import LoadedMetric
from attacks.engine.text.words import readable
from attacks.formats.tables import Table
from attacks.progress import ReportProgress


def analyse_with_metrics(
    file: IO[bytes],
    metrics: Sequence[LoadedMetric],
    *,
    scale: Scale | None,
    options: RatingFileOptions,
    valid_share: float,
    progress: ReportProgress = lambda done, total: None,
) -> tuple[Report, Table, ModelAgreement]:
    VALID_SHARE.check("valid_share", valid_share)  # before minutes of scoring
    ratings = read_ratings(file, options, stated_scale(scale, options.word_list), with_texts=True)
    report = analyse_ratings(ratings)
    items, answered = _scored(ratings, metrics, progress)
    report["metrics"] = list(map(items.summary, items.scores))
    return report, ratings.table, agreement_with_people(ratings.answers, answered, items, report, share=valid_share)


def _scored(ratings: Ratings, metrics: Sequence[LoadedMetric], progress: ReportProgress) -> tuple[ScoredItems, Codes]:
    """The items, and each answer's place among them. One that lacks either text gets no score."""
    answers = ratings.answers
    identities = np.column_stack([answers.sources, answers.methods, ratings.variants])
    _, first, answered = np.unique(identities, axis=0, return_index=True, return_inverse=True)
    methods = answers.methods[first]
    pairs = {
        place: texts
        for place, variant in enumerate(ratings.variants[first])
        if answers.method_names[methods[place]] != ORIGINAL and all(texts := ratings.texts[variant])
    }
    scores = [
        ModelScores(metric.name, "metric", np.full(len(first), np.nan), metric.model, metric.higher_is_closer)
        for metric in metrics
    ]
    for done, ((metric, found), (place, texts)) in enumerate(product(zip(metrics, scores, strict=True), pairs.items())):
        progress(done, len(metrics) * len(pairs))
        if (value := metric.score(*map(readable, texts))) is not None:
            found.values[place] = value
    columns = answers.sources[first], answers.shared[first], answers.shared_share[first]
    return ScoredItems(answers.method_names, methods, *columns, scores), answered.ravel()
