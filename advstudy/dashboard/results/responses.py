"""What the results pages share: finding a launched study, and handing out files."""

from collections.abc import Mapping

from django.http import Http404, StreamingHttpResponse
from django.shortcuts import get_object_or_404

from advstudy.dashboard.downloads import download
from annotation.models import Study
from annotation.reports.charts.canvas import Chart
from attacks.services.exports import Export


def launched_study(pk: int) -> Study:
    return get_object_or_404(Study.objects.exclude(launched_at=None), pk=pk)


def study_file(study: Study, name: str, export: Export) -> StreamingHttpResponse:
    mark = "simulated" if study.simulated and "simulated" not in study.name.lower() else ""
    return download(export, f"{mark} {study.name} {name}")


def chart_export(charts: Mapping[str, Chart], name: str) -> Export:
    if name not in charts:
        raise Http404
    return Export(iter([charts[name].standalone().encode()]), "image/svg+xml", "svg")
