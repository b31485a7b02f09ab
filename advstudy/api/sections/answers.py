from datetime import datetime
from typing import Any, Literal, TypedDict

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from rest_framework import serializers

from advstudy.api.endpoints import Call, Section
from advstudy.api.inputs import reference
from advstudy.api.outputs import ROW_FILES, as_is
from advstudy.api.paging import PageQuery, cursor_field, last_settled_id, page_of, paginate
from advstudy.api.sections.studies import read_study
from advstudy.downloads import download, study_file
from annotation.models import ORIGINAL, Answer, Method, State, Study
from annotation.questions import TASKS
from annotation.reports.exports import answer_rows, filter_answers
from attacks.errors import InputError

api = Section("Answers")


class Texts(TypedDict, total=False):
    label: str
    original: str
    text: str


class AnswerRow(Texts):
    """It counts if its `kind` is data and it is not `excluded`. `label`, `original` and `text` come with `texts`.

    `value` is 1 to 5 for similarity; in a line-up, 1 for "modified"; for pairs and labels, 1 if right; for checks and
    practice, 1 if passed.
    """

    id: int
    study: int
    rater: str
    source: int | None
    method: str | None
    task: str
    value: int
    kind: str
    stratum: Literal["shared", "other"] | None
    excluded: bool
    simulated: bool
    item: int
    choice: int
    position: int
    surplus: bool
    active_ms: int
    answered_at: datetime


AnswerSerializer = as_is(AnswerRow)
AnswerPage = page_of(AnswerSerializer)


class StudyFileQuery(serializers.Serializer):
    method = serializers.CharField(required=False, help_text=f"As in the study; `{ORIGINAL}` for unchanged texts.")
    task = serializers.ChoiceField(list(TASKS), required=False)
    since = serializers.DateTimeField(required=False, help_text="Answered at or after this time.")
    until = serializers.DateTimeField(required=False, help_text="Answered before this time.")
    texts = serializers.BooleanField(default=False, help_text="Add each answer's texts.")
    cursor = cursor_field()


class FileQuery(StudyFileQuery):
    study = reference(Study.objects.all(), required=False)
    simulated = serializers.BooleanField(required=False, help_text="Only simulated studies, or only real ones.")


class StudyAnswerQuery(StudyFileQuery, PageQuery):
    pass


class AnswerQuery(FileQuery, PageQuery):
    pass


@api.get("studies/<int:pk>/answers", query=StudyAnswerQuery, returns=AnswerPage)
def list_study_answers(call: Call, pk: int) -> dict[str, Any]:
    """List a study's answers, oldest first.

    Following the cursor gives each answer once, however many arrive meanwhile.
    """
    return _page(call, read_study(call, pk))


@api.get("studies/<int:pk>/answers.<slug:extension>", query=StudyFileQuery, files=ROW_FILES, returns=AnswerSerializer)
def export_study_answers(call: Call, pk: int, extension: str) -> StreamingHttpResponse:
    """Download a study's answers.

    To get only the newer ones later, give the last `id` as the cursor.
    """
    return _file(call, read_study(call, pk), extension)


@api.get("answers", query=AnswerQuery, returns=AnswerPage)
def list_answers(call: Call) -> dict[str, Any]:
    """List the answers of all studies, oldest first.

    A pseudonym or a source number means something only within its study.
    """
    return _page(call, call.query.get("study"))


@api.get("answers.<slug:extension>", query=FileQuery, files=ROW_FILES, returns=AnswerSerializer)
def export_answers(call: Call, extension: str) -> StreamingHttpResponse:
    """Download the answers of all studies."""
    return _file(call, call.query.get("study"), extension)


def _page(call: Call, study: Study | None) -> dict[str, Any]:
    return paginate(call, _chosen(call, study), load=lambda page: answer_rows(page, texts=call.query["texts"]).dicts())


def _file(call: Call, study: Study | None, extension: str) -> StreamingHttpResponse:
    rows = answer_rows(_chosen(call, study), texts=call.query["texts"], after=call.query.get("cursor"))
    export = rows.export(extension)
    return study_file(study, "answers", export) if study else download(export, "answers")


def _chosen(call: Call, study: Study | None) -> QuerySet[Answer]:
    if "method" in call.query:
        _check_method(call.query["method"], Method.objects.filter(study__in=[study] if study else Study.objects.all()))
    # By what is left out: given a list of studies, SQLite would sort all their answers again for every page.
    left_out = Study.with_deleted.filter(state=State.DELETED)
    if "simulated" in call.query:
        left_out |= Study.with_deleted.filter(simulation__isnull=call.query["simulated"])
    answers = (study.answers if study else Answer.objects).exclude(
        study__in=list(left_out.values_list("pk", flat=True))
    )
    settled = answers.filter(pk__lte=last_settled_id(Answer))
    return filter_answers(settled, **call.given("method", "task", "since", "until"))


def _check_method(name: str, methods: QuerySet[Method]) -> None:
    """A misspelt name would look like a method without answers."""
    known = [*methods.order_by("name").values_list("name", flat=True).distinct(), ORIGINAL]
    if name not in known:
        raise InputError(f"There is no such method. Choose from: {', '.join(known[:50])}.", "method")
