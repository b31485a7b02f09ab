from typing import Any, Literal, TypedDict

from django.http import StreamingHttpResponse
from rest_framework import serializers

from advstudy.api.endpoints import Call, Section
from advstudy.api.outputs import ROW_FILES, as_is
from advstudy.api.paging import PageQuery, page_of, paginate
from advstudy.api.sections.studies import launched_study
from advstudy.downloads import chart_export, study_file, table_file
from annotation.analysis.schema import Report
from annotation.models import Kind
from annotation.reports import typesetting
from annotation.reports.archive import export_archive
from annotation.reports.charts.results import report_charts
from annotation.reports.exports import item_rows, validated_rows
from annotation.reports.items import TALLIES
from annotation.reports.paragraph import methods_paragraph
from annotation.reports.studies import study_report
from attacks.engine.text.edits import Edit

api = Section("Results")

Tallies = TypedDict("Tallies", {name: float | None if "mean" in name else int for name in TALLIES})  # type: ignore[misc]


class ItemRow(Tallies):
    """A variant or an original as volunteers saw it. Excluded volunteers do not count in its figures."""

    id: int
    source: int
    method: str
    stratum: Literal["shared", "other"]
    label: str
    words: int
    edit_rate: float
    cv: float | None
    gap_score: float | None
    simulated: bool
    original: str
    text: str
    edits: list[Edit]


class ValidatedRow(TypedDict):
    original: str
    adversarial: str
    method: str
    victim: str
    label: str
    source: int
    similarity_answers: int
    similarity_mean: float
    label_answers: int
    label_mean: float | None
    simulated: bool


class ParagraphSerializer(serializers.Serializer):
    simulated = serializers.BooleanField()
    text = serializers.CharField()


ItemSerializer = as_is(ItemRow)
TABLE_FILES = {extension: f"{kind}; charset=utf-8" for extension, (_, kind) in typesetting.FORMATS.items()}


@api.get("studies/<int:pk>/results", returns=as_is(Report), conflicts=True)
def read_results(call: Call, pk: int) -> Report:
    """Read each method's figures, with intervals and comparisons.

    Null means too little data. Until the study is closed the figures are `provisional`, and p-values are withheld.
    """
    return study_report(launched_study(pk))


@api.get("studies/<int:pk>/items", query=PageQuery, returns=page_of(ItemSerializer), conflicts=True)
def list_items(call: Call, pk: int) -> dict[str, Any]:
    """List a study's texts, with the number and mean of their answers."""
    study = launched_study(pk)
    return paginate(call, study.items.filter(kind=Kind.DATA), load=lambda page: item_rows(study, page).dicts())


@api.get("studies/<int:pk>/items.<slug:extension>", files=ROW_FILES, returns=ItemSerializer, conflicts=True)
def export_items(call: Call, pk: int, extension: str) -> StreamingHttpResponse:
    """Download a study's texts."""
    study = launched_study(pk)
    return study_file(study, "items", item_rows(study).export(extension))


@api.get("studies/<int:pk>/validated.<slug:extension>", files=ROW_FILES, returns=as_is(ValidatedRow), conflicts=True)
def export_validated(call: Call, pk: int, extension: str) -> StreamingHttpResponse:
    """Download the variants that people found valid, as a data set."""
    study = launched_study(pk)
    return study_file(study, "validated", validated_rows(study).export(extension))


@api.get("studies/<int:pk>/table.<slug:extension>", files=TABLE_FILES, conflicts=True)
def export_table(call: Call, pk: int, extension: str) -> StreamingHttpResponse:
    """Download the results as a table for a paper."""
    return table_file(launched_study(pk), extension)


@api.get("studies/<int:pk>/charts/<slug:name>.svg", files={"svg": "image/svg+xml"}, conflicts=True)
def export_chart(call: Call, pk: int, name: str) -> StreamingHttpResponse:
    """Download a chart.

    Each task has one under its own name. A study with similarity ratings also has `ratings` and `validated`.
    """
    study = launched_study(pk)
    return study_file(study, name, chart_export(report_charts(study_report(study)), name))


@api.get("studies/<int:pk>/paragraph", returns=ParagraphSerializer, conflicts=True)
def read_paragraph(call: Call, pk: int) -> dict[str, Any]:
    """Read a paragraph that describes the study, for a paper's methods section."""
    study = launched_study(pk)
    return {"simulated": study.simulated, "text": methods_paragraph(study, study_report(study))}


@api.get("studies/<int:pk>/archive.zip", files={"zip": "application/zip"}, conflicts=True)
def export_study_archive(call: Call, pk: int) -> StreamingHttpResponse:
    """Download all that a reviewer needs to check the study."""
    study = launched_study(pk)
    return study_file(study, "archive", export_archive(study))
