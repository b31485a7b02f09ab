"""Files that the results pages hand out."""

from collections.abc import Mapping

from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header

from annotation.reports.charts.canvas import Chart


def attachment(filename: str) -> dict[str, str]:
    return {"Content-Disposition": content_disposition_header(True, filename) or ""}


def chart_file(charts: Mapping[str, Chart], name: str, prefix: str) -> HttpResponse:
    if name not in charts:
        raise Http404
    return HttpResponse(charts[name].standalone(), "image/svg+xml", headers=attachment(f"{prefix}-{name}.svg"))
