"""Reads a study's answers from the database and analyses them, in a fixed number of queries."""

import numpy as np
from django.db.models import BooleanField, ExpressionWrapper, QuerySet
from django.db.models.functions import Coalesce

from annotation.analysis.answers import AnswerTable
from annotation.analysis.findings import analyse
from annotation.analysis.schema import AttackCounts, Report
from annotation.models import ORIGINAL, Answer, Kind, Method, State, Study
from annotation.models.answers import counting
from annotation.stats.distributions import Codes


def study_report(study: Study, answers: QuerySet[Answer] | None = None) -> Report:
    """Analyses the answers given, or else all that the study has."""
    methods = list(study.methods.all())
    return analyse(
        load_answers(study, methods, answers),
        study=study.name,
        attacks={
            m.name: AttackCounts(victim=m.victim, successful=m.successful, attempted=m.attempted, shared=m.shared)
            for m in methods
        },
        provisional=study.state != State.CLOSED,
        simulated=study.simulated,
    )


def load_answers(study: Study, methods: list[Method], answers: QuerySet[Answer] | None = None) -> AnswerTable:
    data = (study.answers if answers is None else answers).filter(kind=Kind.DATA)
    rows = data.values_list(
        "task",
        Coalesce("method", 0),
        "volunteer",
        "source",
        "value",
        "shared",
        ExpressionWrapper(counting(), BooleanField()),
    )
    tasks, method_ids, volunteers, sources, values, strata, counted = np.fromiter(rows.iterator(), (np.int64, 7)).T
    return AnswerTable(
        tasks_asked=[task.name for task in study.tasks],
        method_names=[*(method.name for method in methods), ORIGINAL],
        tasks=tasks,
        methods=method_codes(methods, method_ids),
        raters=np.unique(volunteers, return_inverse=True)[1],
        sources=sources,
        values=values.astype(float),
        shared=strata == 1,
        excluded=counted == 0,
    )


def method_codes(methods: list[Method], ids: Codes) -> Codes:
    """Places in `methods`, which ascend by id. An id of 0 stands for the originals, which come last."""
    return np.where(ids == 0, len(methods), np.searchsorted([method.pk for method in methods], ids))
