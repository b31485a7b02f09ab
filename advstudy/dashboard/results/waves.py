"""A study's waves, pooled and apart."""

from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import render

from advstudy.dashboard.access import reader
from advstudy.dashboard.pages import launched_study
from advstudy.dashboard.results.overview import report_sections
from advstudy.downloads import chart_export, paragraph_file, rows_file, study_file, table_file
from annotation.reports.archive import export_pooled_archive
from annotation.reports.charts.studies import pooled_charts
from annotation.reports.paragraph import pooled_paragraph
from annotation.reports.result_tables import side_by_side
from annotation.reports.waves import PooledWaves, series_report


@reader
def waves(request: HttpRequest, pk: int) -> HttpResponseBase:
    study = launched_study(pk)
    series = series_report(study, with_excluded=False)
    report, apart = series["pooled"], {wave["title"]: wave["results"] for wave in series["waves"]}
    pooled = [wave["title"] for wave in series["waves"] if wave["pooled"]]
    charts = pooled_charts(study, report)
    if chart := request.GET.get("svg"):
        return study_file(study, f"pooled {chart}", chart_export(charts, chart))
    columns = ({"Pooled": report} if len(pooled) > 1 else {}) | apart
    context = {
        "study": study,
        "report": report,
        "charts": charts,
        "pooled": pooled,
        **report_sections(report, charts),
        "table": side_by_side(columns),
    }
    return render(request, "dashboard/results/waves.html", context)


@reader
def table(request: HttpRequest, pk: int, extension: str) -> StreamingHttpResponse:
    study = launched_study(pk)
    return table_file(study, extension, PooledWaves(study).report())


@reader
def paragraph(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    study = launched_study(pk)
    return paragraph_file(study, "pooled methods", pooled_paragraph(study))


@reader
def answers(request: HttpRequest, pk: int, extension: str) -> StreamingHttpResponse:
    study = launched_study(pk)
    return rows_file(study, "pooled answers", PooledWaves(study).answer_rows(), extension)


@reader
def weights(request: HttpRequest, pk: int, extension: str) -> StreamingHttpResponse:
    study = launched_study(pk)
    return rows_file(study, "pooled weights", PooledWaves(study).weight_rows(), extension)


@reader
def archive(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    study = launched_study(pk)
    return study_file(study, "pooled archive", export_pooled_archive(study))
