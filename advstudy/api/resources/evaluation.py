"""Checking runs that exist: side by side, against metrics, and against other victims."""

from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from advstudy.api.base import StrictViewSet
from advstudy.api.inputs import CommaSeparated, reference
from advstudy.api.resources.jobs import JobSerializer, accepted
from advstudy.api.resources.run_options import option_field
from advstudy.api.resources.runs import RunSerializer
from advstudy.api.schema import ROWS, example_body
from advstudy.downloads import chart_export, download, paper_table_file
from attacks.models import Run
from attacks.services import transfer
from attacks.services.comparability import differences
from attacks.services.comparison import MOST_RUNS, compare_runs, comparison_table, edits_by_tenth
from attacks.services.measuring import start_measuring
from attacks.services.paper_tables import PAPER_FORMATS
from attacks.services.run_options import SAMPLE_OPTIONS
from attacks.services.scores import MetricSummary, summarise_metrics


class MeasuringSerializer(serializers.Serializer):
    metrics = serializers.ListField(child=serializers.CharField(), help_text="From the catalogue.")


class EvaluationSerializer(serializers.Serializer):
    victim = serializers.CharField(help_text="From the catalogue.")
    class_map = option_field("class_map", SAMPLE_OPTIONS["class_map"])


class NewTransferSerializer(serializers.Serializer):
    runs = serializers.ListField(child=reference(Run.objects.visible()), min_length=1, max_length=MOST_RUNS)
    victims = serializers.ListField(child=serializers.CharField(), help_text="From the catalogue.")
    class_map = option_field("class_map", SAMPLE_OPTIONS["class_map"])


class RunsQuery(serializers.Serializer):
    runs = CommaSeparated(reference(Run.objects.visible()), MOST_RUNS, help_text="Their ids, with commas between.")


class TransferQuery(RunsQuery):
    victims = CommaSeparated(
        serializers.CharField(), transfer.MOST_VICTIMS, required=False, help_text="If left out: all that were tried."
    )


class MeasuredRunSerializer(RunSerializer):
    metrics = serializers.SerializerMethodField()
    edit_positions = serializers.SerializerMethodField(help_text="The share of the edits in each tenth of a text.")

    class Meta(RunSerializer.Meta):
        fields = (*RunSerializer.Meta.fields, "metrics", "edit_positions")  # type: ignore[assignment]

    def get_metrics(self, run: Run) -> list[MetricSummary]:
        return summarise_metrics([run])[run.pk]

    def get_edit_positions(self, run: Run) -> list[float]:
        return edits_by_tenth(run)


Comparison = inline_serializer(
    "RunComparison",
    {"runs": MeasuredRunSerializer(many=True), "warnings": serializers.ListField(child=serializers.CharField())},
)


@extend_schema(tags=["Runs"])
class EvaluationViewSet(StrictViewSet):
    queryset = Run.objects.visible()
    serializer_class = RunSerializer
    query_serializers = {
        "compare": RunsQuery,
        "chart": RunsQuery,
        "compare_file": RunsQuery,
        "transfer_table": TransferQuery,
        "transfer_file": TransferQuery,
    }
    body_serializers = {
        "measure": MeasuringSerializer,
        "evaluate": EvaluationSerializer,
        "start_transfer": NewTransferSerializer,
    }

    @extend_schema("compare_runs", responses=Comparison)
    @action(detail=False)
    def compare(self, request: Request) -> Response:
        """Read runs side by side, with their metrics and all that makes them unlike."""
        runs = self.query["runs"]
        return Response({"runs": MeasuredRunSerializer(runs, many=True).data, "warnings": differences(runs)})

    @extend_schema("export_comparison", responses={200: ROWS})
    @action(detail=False, url_path="compare.<slug:extension>", formats=PAPER_FORMATS)
    def compare_file(self, request: Request, extension: str) -> StreamingHttpResponse:
        """Download the table of runs side by side, with their metrics: as LaTeX, or with a row for each figure."""
        return paper_table_file(comparison_table(compare_runs(self.query["runs"])), "comparison", extension)

    @extend_schema("export_comparison_chart", responses={(200, "image/svg+xml"): bytes})
    @action(detail=False, url_path="compare/<slug:name>.svg")
    def chart(self, request: Request, name: str) -> StreamingHttpResponse:
        """Download a chart of runs side by side: `success`, or the `positions` of their edits."""
        return download(chart_export(compare_runs(self.query["runs"]).charts, name), f"runs {name}")

    @extend_schema("measure_run", responses={202: JobSerializer}, examples=example_body(metrics=["entailment"]))
    @action(detail=True, methods=["post"])
    def measure(self, request: Request, pk: int) -> Response:
        """Compute metrics for each of a run's variants.

        Each then has a column in the run's examples, and a mean in the comparison.
        """
        return accepted(start_measuring(runs=[self.get_object()], **self.body))

    @extend_schema("evaluate_run", responses={201: RunSerializer}, examples=example_body(victim="imdb-cnn"))
    @action(detail=True, methods=["post"])
    def evaluate(self, request: Request, pk: int) -> Response:
        """Put a run's pairs to a victim, which makes a new run with the true outcomes."""
        return self.respond(transfer.start_evaluation(run=self.get_object(), **self.body), 201)

    @extend_schema("read_transfer", responses=transfer.TransferTable)
    @action(detail=False, url_path="transfer")
    def transfer_table(self, request: Request) -> Response:
        """Read how often the variants of some runs fool some victims."""
        return Response({"cells": self._cells(**self.query)})

    @extend_schema(
        "start_transfer", responses={202: transfer.TransferTable}, examples=example_body(runs=[1], victims=["imdb-cnn"])
    )
    @transfer_table.mapping.post
    def start_transfer(self, request: Request) -> Response:
        """Start the evaluations that a transfer table still lacks."""
        transfer.start_transfer(**self.body)
        return Response({"cells": self._cells(self.body["runs"], self.body["victims"])}, 202)

    @extend_schema("export_transfer", responses={200: ROWS})
    @action(detail=False, url_path="transfer.<slug:extension>", formats=PAPER_FORMATS)
    def transfer_file(self, request: Request, extension: str) -> StreamingHttpResponse:
        """Download a transfer table: as LaTeX, or with a row for each rate."""
        return paper_table_file(transfer.transfer_table(self._cells(**self.query)), "transfer", extension)

    def _cells(self, runs: list[Run], victims: Any = ()) -> list[transfer.TransferCell]:
        return transfer.transfer_cells(runs, victims or transfer.victims_tried(runs))
