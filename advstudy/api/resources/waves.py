from collections.abc import Iterable

from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from advstudy.api.errors import CONFLICT
from advstudy.api.resources.results import TABLE_FORMATS, LaunchedStudyViewSet, ParagraphSerializer
from advstudy.api.resources.study_serializers import StudyChangesSerializer, StudySerializer
from advstudy.api.schema import example_body
from advstudy.downloads import rows_file, study_file, table_file
from annotation.models import Study
from annotation.reports.archive import export_pooled_archive
from annotation.reports.paragraph import pooled_paragraph
from annotation.reports.rows import PooledAnswerRow, WeightRow
from annotation.reports.waves import PooledWaves, SeriesReport, series_report
from annotation.services.waves import draft_wave


class NextWaveSerializer(StudyChangesSerializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        fields = super().get_fields()
        return {name: fields[name] for name in ("runs", "new_texts", *Study.BY_WAVE)}

    class Meta(StudyChangesSerializer.Meta):
        fields = ("new_texts", *StudyChangesSerializer.Meta.fields)


@extend_schema(tags=["Results"])
class WaveViewSet(LaunchedStudyViewSet):
    serializer_class = StudySerializer
    body_serializers = {"next_wave": NextWaveSerializer}

    @extend_schema(
        "draft_next_wave",
        responses={201: StudySerializer} | CONFLICT,
        examples=example_body(new_texts=True),
        tags=["Studies"],
    )
    @action(detail=True, methods=["post"])
    def next_wave(self, request: Request, pk: int) -> Response:
        """Draft a launched study's next wave, or change that draft.

        What is left out is as in the last wave. Launch it like any draft. After a closed study it is a follow-up.
        """
        return self.respond(draft_wave(self.get_object(), **self.body), 201)

    @extend_schema(responses={200: SeriesReport} | CONFLICT)
    @action(detail=True)
    def waves(self, request: Request, pk: int) -> Response:
        """Read the results of a study's waves, pooled and apart."""
        return Response(series_report(self.get_object()))

    @extend_schema(responses={200: None} | CONFLICT)
    @action(detail=True, url_path="waves/table.<slug:extension>", formats=TABLE_FORMATS)
    def pooled_table(self, request: Request, pk: int, extension: str) -> StreamingHttpResponse:
        """Download the pooled results as a table for a paper."""
        study = self.get_object()
        return table_file(study, extension, PooledWaves(study).report())

    @extend_schema(responses={200: ParagraphSerializer} | CONFLICT)
    @action(detail=True, url_path="waves/paragraph")
    def pooled_paragraph(self, request: Request, pk: int) -> Response:
        """Read a description of the pooled waves, for a paper's methods section."""
        study = self.get_object()
        return Response({"simulated": study.simulated, "text": pooled_paragraph(study)})

    @extend_schema(responses={200: Iterable[PooledAnswerRow]} | CONFLICT, tags=["Answers"])
    @action(detail=True, url_path="waves/answers.<slug:extension>")
    def pooled_answers(self, request: Request, pk: int, extension: str) -> StreamingHttpResponse:
        """Download the pooled waves' answers, with their sources and raters lined up."""
        study = self.get_object()
        return rows_file(study, "pooled answers", PooledWaves(study).answer_rows(), extension)

    @extend_schema(responses={200: Iterable[WeightRow]} | CONFLICT, tags=["Answers"])
    @action(detail=True, url_path="waves/weights.<slug:extension>")
    def pooled_weights(self, request: Request, pk: int, extension: str) -> StreamingHttpResponse:
        """Download the pooled answers that count, each with its weight in every pooled figure."""
        study = self.get_object()
        return rows_file(study, "pooled weights", PooledWaves(study).weight_rows(), extension)

    @extend_schema("export_pooled_archive", responses={(200, "application/zip"): bytes} | CONFLICT)
    @action(detail=True, url_path="waves/archive.zip")
    def pooled_archive(self, request: Request, pk: int) -> StreamingHttpResponse:
        """Download the pooled answers and results, from which `advstudy analyze` computes every pooled figure."""
        study = self.get_object()
        return study_file(study, "pooled archive", export_pooled_archive(study))
