"""A study's report, from the database, in a fixed number of queries."""

from typing import Any

import numpy as np
from django.db.models import Aggregate, F, IntegerField, QuerySet, TextField
from django.db.models.functions import Cast, Coalesce

from annotation.models import ORIGINAL, Answer, Kind, Method, State, Study
from annotation.questions import TASK_BY_CODE, TASKS
from annotation.reports.findings import analyse
from annotation.reports.measures import task_scale
from annotation.reports.schema import Attack, Report
from annotation.reports.table import AnswerTable
from annotation.stats.distributions import Codes


class _Joined(Aggregate):
    """A column of numbers as one string, which NumPy reads several times faster than Python fetches rows."""

    template = "GROUP_CONCAT(%(expressions)s)"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template="STRING_AGG((%(expressions)s)::text, ',')")


def study_report(study: Study, answers: QuerySet[Answer] | None = None) -> Report:
    """From all of the study's answers, or from those given."""
    methods = list(study.methods.all())
    return analyse(
        load_answers(study, methods, answers),
        study=study.name,
        attacks={
            m.name: Attack(victim=m.victim, successful=m.successful, attempted=m.attempted, shared=m.shared)
            for m in methods
        },
        provisional=study.state != State.CLOSED,
        simulated=study.simulated,
    )


def load_answers(study: Study, methods: list[Method], answers: QuerySet[Answer] | None = None) -> AnswerTable:
    # Four small columns travel as one number.
    task_room, value_room = max(TASK_BY_CODE) + 1, int(max(task_scale(name).high for name in TASKS)) + 1
    method_and_task = Coalesce("method", 0, output_field=IntegerField()) * task_room + F("task")
    packed = (method_and_task * value_room + F("value")) * 2 + Cast("shared", IntegerField())
    data = (study.answers if answers is None else answers).filter(kind=Kind.DATA)
    joined = data.aggregate(volunteers=_Joined("volunteer"), sources=_Joined("source"), rest=_Joined(packed))
    volunteers, sources, rest = (np.fromstring(column or "", np.int64, sep=",") for column in joined.values())
    rest, shared = np.divmod(rest, 2)
    rest, values = np.divmod(rest, value_room)
    method_ids, tasks = np.divmod(rest, task_room)
    return AnswerTable(
        tasks_asked=[task.name for task in study.tasks],
        method_names=[*(method.name for method in methods), ORIGINAL],
        tasks=tasks,
        methods=method_codes(methods, method_ids),
        raters=volunteers - (volunteers.min() if len(volunteers) else 0),
        sources=sources,
        values=values.astype(float),
        shared=shared.astype(bool),
        excluded=np.isin(volunteers, list(study.volunteers.filter(excluded=True).values_list("pk", flat=True))),
    )


def method_codes(methods: list[Method], ids: Codes) -> Codes:
    """Places in `methods`, which ascend by id. An id of 0 stands for the originals, which come last."""
    return np.where(ids == 0, len(methods), np.searchsorted([method.pk for method in methods], ids))


def counted(study: Study) -> QuerySet[Answer]:
    """The answers behind the figures."""
    return study.answers.filter(kind=Kind.DATA).exclude(volunteer__in=study.volunteers.filter(excluded=True))
