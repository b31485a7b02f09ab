from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, TypedDict, get_type_hints

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from advstudy.api.endpoints import Call, Section
from advstudy.api.inputs import LARGEST_NUMBER, reference
from advstudy.api.outputs import ROW_FILES, Record, Shaped, list_of
from advstudy.api.paging import PageQuery, page_of, paginate
from advstudy.downloads import download
from attacks.engine.recipes import METHODS, PRESETS
from attacks.engine.text.edits import Edit
from attacks.models import Dataset, Example, Outcome, Run, Status
from attacks.services import deletion, exports, runs
from attacks.services.summaries import RunSummary, summarise

api = Section("Runs")

Summary = TypedDict("Summary", get_type_hints(RunSummary) | {"examples": int})  # type: ignore[misc]
Summary.__doc__ = RunSummary.__doc__


class RunSerializer(Record):
    classes = Shaped(list[str], help_text="The victim's, in its order, if known.")
    recipe = Shaped(dict[str, Any], help_text="All that is needed to repeat it. Empty for an import.")
    summary = Shaped(Summary, help_text="Of the examples so far.")

    class Meta:
        model = Run
        fields = (
            *("id", "name", "status", "error", "dataset", "method", "victim", "size", "summary", "recipe", "count"),
            *("stop_after", "include_training_texts", "training_texts_left_out", "classes", "victim_fingerprint"),
            *("imported", "successes_only", "lowercased", "respaced", "version", "created_at", "finished_at"),
        )


class NewRunsSerializer(serializers.ModelSerializer):
    dataset = reference(Dataset.objects.ready())
    methods = serializers.ListField(child=serializers.ChoiceField(list(METHODS)))
    victim = serializers.CharField(required=False, help_text="From the catalogue. The bundled CNN if left out.")
    preset = serializers.ChoiceField(list(PRESETS), required=False)
    lexicon = serializers.CharField(required=False, help_text="From the catalogue. The preset's own if left out.")
    constraints = serializers.ListField(
        child=serializers.CharField(max_length=200),
        required=False,
        max_length=100,
        help_text="Beyond the preset's, as in `max-words=3`.",
    )
    parameters = serializers.DictField(required=False, help_text="Each goes to those of the methods that have it.")
    max_rate = serializers.FloatField(required=False, help_text="The share of words that may change; 0.1 by default.")
    seed = serializers.IntegerField(required=False, max_value=LARGEST_NUMBER)
    target = serializers.CharField(required=False, allow_null=True, max_length=100, help_text="The class to reach.")
    query_budget = serializers.IntegerField(required=False, allow_null=True, max_value=LARGEST_NUMBER)
    deadline = serializers.FloatField(required=False, allow_null=True, help_text="Seconds for each text.")

    class Meta:
        model = Run
        fields = (
            *("dataset", "methods", "victim", "count", "preset", "lexicon", "constraints", "parameters", "max_rate"),
            *("seed", "target", "query_budget", "deadline", "stop_after", "include_training_texts"),
        )


class RunQuery(PageQuery):
    dataset = reference(Dataset.objects.ready(), required=False)
    method = serializers.CharField(required=False)
    victim = serializers.CharField(required=False)
    status = serializers.ChoiceField(Status.values, required=False)


class ExportedExampleSerializer(Record):
    label = serializers.CharField(source="text.label")  # type: ignore[assignment]
    method = serializers.CharField(source="run.method")
    victim = serializers.CharField(source="run.victim")
    edits = serializers.SerializerMethodField()

    class Meta:
        model = Example
        fields: tuple[str, ...] = (
            *("original", "adversarial", "outcome", "queries", "class_before", "class_after", "confidence_before"),
            *("confidence_after", "words", "edit_rate", "cv", "gap_score", "error", "label", "method", "victim"),
            "edits",
        )

    def get_edits(self, example: Example) -> list[Edit]:
        """Offsets count the code points of `original`."""
        return [edit._asdict() for edit in example.edits]  # type: ignore[misc]


class ExampleSerializer(ExportedExampleSerializer):
    class Meta(ExportedExampleSerializer.Meta):
        fields = ("position", *ExportedExampleSerializer.Meta.fields, "seconds")


class ExampleQuery(PageQuery):
    outcome = serializers.ChoiceField(Outcome.values, required=False)


def _found(pk: int) -> Run:
    return get_object_or_404(Run.objects.visible(), pk=pk)


def _summarised(found: Iterable[Any]) -> list[Run]:
    found = list(found)
    summaries = summarise(found)
    for run in found:
        run.summary = asdict(summaries[run.pk]) | {"examples": summaries[run.pk].examples}
    return found


@api.get("runs", query=RunQuery, returns=page_of(RunSerializer))
def list_runs(call: Call) -> dict[str, Any]:
    """List runs, with their figures."""
    chosen = Run.objects.visible().filter(**call.given("dataset", "method", "victim", "status"))
    return paginate(call, chosen, load=_summarised)


@api.post(
    "runs",
    body=NewRunsSerializer,
    example={"dataset": 1, "methods": ["greedy", "global", "cv"], "count": 200},
    returns=list_of(RunSerializer),
    status=201,
)
def start_runs(call: Call) -> dict[str, Any]:
    """Start one run for each method, all on the same sample."""
    return {"results": _summarised(runs.start_runs(**call.body))}


@api.get("runs/<int:pk>", returns=RunSerializer)
def read_run(call: Call, pk: int) -> Run:
    """Poll a run.

    Its progress is `summary.examples` out of `size`, which is 0 until the sample is drawn.
    """
    return _summarised([_found(pk)])[0]


@api.delete("runs/<int:pk>")
def delete_run(call: Call, pk: int) -> None:
    """Delete a run.

    Launched studies keep their own copies and all their answers.
    """
    deletion.delete_run(_found(pk))


@api.post("runs/<int:pk>/cancel", returns=RunSerializer)
def cancel_run(call: Call, pk: int) -> Run:
    """Cancel a run, keeping the examples so far."""
    runs.cancel_run(_found(pk))
    return read_run(call, pk)


@api.get("runs/<int:pk>/examples", query=ExampleQuery, returns=page_of(ExampleSerializer))
def list_examples(call: Call, pk: int) -> dict[str, Any]:
    """List a run's examples, in the order of its sample.

    Workers fill the sample in any order, so to get them all, start once the run is over.
    """
    examples = _found(pk).examples.filter(**call.given("outcome")).select_related("text").defer("text__body")
    return paginate(call, examples, key="position")


@api.get(
    "runs/<int:pk>/examples.<slug:extension>",
    files=ROW_FILES | {"textattack": ROW_FILES["csv"]},
    returns=ExportedExampleSerializer,
)
def export_examples(call: Call, pk: int, extension: str) -> StreamingHttpResponse:
    """Download a run's examples.

    `textattack` is a CSV log as that tool writes it.
    """
    run = _found(pk)
    return download(exports.export_run(run, extension), run.name)
