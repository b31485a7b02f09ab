from dataclasses import asdict
from typing import Any

from django.db.models import Prefetch
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from advstudy.accounts.roles import Role
from advstudy.api.endpoints import Call, Section
from advstudy.api.errors import Refusal
from advstudy.api.paging import PageQuery, page_of, paginate
from advstudy.api.sections import study_shapes as shapes
from advstudy.api.sections.jobs import JobSerializer, done_already
from annotation.design.plan import plan_study
from annotation.design.sizing import texts_needed
from annotation.models import Entry, State, Study
from annotation.services import deletion, launching, simulation, studies
from annotation.services.progress import tally
from annotation.views.links import entry_link
from attacks.models import Job, Run

api = Section("Studies")


class StudyQuery(PageQuery):
    name = serializers.CharField(required=False)
    state = serializers.ChoiceField([state for state in State.values if state != State.DELETED], required=False)
    simulated = serializers.BooleanField(required=False)


class PlanQuery(serializers.Serializer):
    difference = serializers.FloatField(
        required=False, min_value=0.01, max_value=4, help_text="A difference worth finding, in points of similarity."
    )


class DeletionQuery(serializers.Serializer):
    confirm = serializers.BooleanField(default=False, help_text="Needed once the study is launched.")


class CopySerializer(serializers.Serializer):
    name = serializers.CharField(required=False)


def launched_study(pk: int) -> Study:
    study = get_object_or_404(Study, pk=pk)
    if not study.launched:
        raise Refusal(409, "This study has not been launched.")
    return study


@api.get("studies", query=StudyQuery, returns=page_of(shapes.StudySerializer))
def list_studies(call: Call) -> dict[str, Any]:
    """List studies."""
    chosen = Study.objects.filter(**call.given("name", "state"))
    if "simulated" in call.query:
        chosen = chosen.filter(simulation__isnull=not call.query["simulated"])
    run_ids = Prefetch("runs", Run.objects.only("pk"))
    return paginate(call, chosen.select_related("launch_job").prefetch_related(run_ids, "methods"))


@api.post(
    "studies",
    body=shapes.NewStudySerializer,
    example={"name": "Three attacks", "runs": [1, 2, 3], "template": "short"},
    returns=shapes.StudySerializer,
    status=201,
)
def create_study(call: Call) -> Study:
    """Draft a study of some runs."""
    return studies.create_study(**call.body)


@api.get("studies/<int:pk>", returns=shapes.StudySerializer)
def read_study(call: Call, pk: int) -> Study:
    """Read a study's state, design and wording."""
    return get_object_or_404(Study, pk=pk)


@api.patch(
    "studies/<int:pk>",
    body=shapes.StudyChangesSerializer,
    example={"per_volunteer": {"lineup": 8, "similarity": 12}},
    returns=shapes.StudySerializer,
    conflicts=True,
)
def edit_study(call: Call, pk: int) -> Study:
    """Change some of a study's settings.

    The runs, design and wording freeze at launch.
    """
    return studies.update_study(read_study(call, pk), **call.body)


@api.delete("studies/<int:pk>", query=DeletionQuery, conflicts=True)
def delete_study(call: Call, pk: int) -> None:
    """Delete a study and its answers.

    Without `confirm`, a launched study stays, and the error says what would be lost.
    """
    study = read_study(call, pk)
    if study.launched and not call.query["confirm"]:
        raise Refusal(409, f"{deletion.what_would_be_lost(study)} To go ahead, add ?confirm=true.")
    deletion.delete_study(study)


@api.get("studies/<int:pk>/plan", query=PlanQuery, returns=shapes.PlanSerializer)
def read_plan(call: Call, pk: int) -> dict[str, Any]:
    """See what launching would come to.

    A design that cannot be filled is an error that says why.
    """
    plan = plan_study(read_study(call, pk))
    return {"plan": plan, "needed": texts_needed(plan, call.query["difference"]) if call.query else None}


@api.post("studies/<int:pk>/copy", body=CopySerializer, returns=shapes.StudySerializer, status=201)
def copy_study(call: Call, pk: int) -> Study:
    """Copy a study's settings into a new draft, with those of its runs that still exist."""
    return studies.copy_study(read_study(call, pk), **call.body)


@api.post("studies/<int:pk>/simulate", returns=JobSerializer, status=202)
def simulate_study(call: Call, pk: int) -> Job:
    """Fill a copy of a study with simulated volunteers.

    The job's result names the copy.
    """
    return simulation.simulate_later(read_study(call, pk))


@api.post("studies/<int:pk>/launch", returns=JobSerializer, status=202, conflicts=True)
def launch_study(call: Call, pk: int) -> Job:
    """Freeze a draft and open it to volunteers."""
    return launching.launch(read_study(call, pk)) or done_already("launch", {"study": pk})


@api.get("studies/<int:pk>/links", role=Role.RESEARCHER, returns=shapes.LinksSerializer)
def read_links(call: Call, pk: int) -> Study:
    """Read the link to hand out, and the panel's exits."""
    study: Any = read_study(call, pk)
    study.join = None if study.entry == Entry.INVITATION else entry_link(call.request, study)
    return study


@api.get("studies/<int:pk>/progress", returns=shapes.ProgressSerializer)
def read_progress(call: Call, pk: int) -> dict[str, Any]:
    """Poll how far a study has got."""
    study = read_study(call, pk)
    counts = tally(study)
    return asdict(counts) | {"complete": counts.complete, "simulated": study.simulated}


@api.post("studies/<int:pk>/pause", returns=shapes.StudySerializer, conflicts=True)
def pause_study(call: Call, pk: int) -> Study:
    """Admit nobody new; those who have started may finish."""
    studies.pause(study := read_study(call, pk))
    return study


@api.post("studies/<int:pk>/resume", returns=shapes.StudySerializer, conflicts=True)
def resume_study(call: Call, pk: int) -> Study:
    """Open a paused study again."""
    studies.resume(study := read_study(call, pk))
    return study


@api.post("studies/<int:pk>/close", returns=shapes.StudySerializer, conflicts=True)
def close_study(call: Call, pk: int) -> Study:
    """Close a study for good, which releases its p-values."""
    studies.close(study := read_study(call, pk))
    return study
