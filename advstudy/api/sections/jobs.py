from typing import Any, TypedDict

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from advstudy.api.endpoints import Call, Section
from advstudy.api.outputs import Record, Shaped
from advstudy.api.paging import PageQuery, page_of, paginate
from attacks.jobs import queue
from attacks.models import Job, Status

api = Section("Jobs")


class RowProblem(TypedDict):
    """Why a row of a file is left out."""

    line: int
    message: str


class ImportedRun(TypedDict):
    id: int
    name: str
    method: str
    victim: str
    size: int
    lowercased: bool
    respaced: bool


class Result(TypedDict, total=False):
    """Empty until the job is done, and then it names what was made."""

    upload: int
    victim: str
    study: int
    # Of any import.
    created: bool
    columns: dict[str, str]
    problems: list[RowProblem]
    # Of texts.
    dataset: int
    name: str
    imported: int
    labels: dict[str, int]
    # Of examples.
    run: int
    runs: list[ImportedRun]
    originals: int
    successful: int
    failed: int
    skipped: int
    errors: int


class JobSerializer(Record):
    id = serializers.IntegerField(allow_null=True, help_text="Null if the work was done while you waited.")
    result = Shaped(Result)

    class Meta:
        model = Job
        fields = ("id", "kind", "title", "status", "done", "total", "result", "error")


class JobQuery(PageQuery):
    status = serializers.ChoiceField(Status.values, required=False)


def done_already(kind: str, result: dict[str, Any]) -> Job:
    """Small work needs no job, but looks like one, so that a script has one case to handle."""
    return Job(kind=kind, status=Status.DONE, result=result)


@api.get("jobs", query=JobQuery, returns=page_of(JobSerializer))
def list_jobs(call: Call) -> dict[str, Any]:
    """List jobs.

    A run has no job here: poll the run itself.
    """
    return paginate(call, Job.objects.standalone().filter(**call.given("status")))


@api.get("jobs/<int:pk>", returns=JobSerializer)
def read_job(call: Call, pk: int) -> Job:
    """Poll a job."""
    return get_object_or_404(Job.objects.standalone(), pk=pk)


@api.post("jobs/<int:pk>/cancel", returns=JobSerializer)
def cancel_job(call: Call, pk: int) -> Job:
    """Cancel a job, unless it is over."""
    queue.cancel(Job.objects.standalone().filter(pk=pk))
    return read_job(call, pk)
