from django.http import Http404, HttpRequest, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path

from advstudy.dashboard.access import reader
from advstudy.downloads import download
from attacks.formats.writers import FORMATS
from attacks.models import Dataset, Run
from attacks.services.exports import RUN_FORMATS, export_dataset, export_run


@reader
def dataset_export(request: HttpRequest, pk: int, format: str) -> StreamingHttpResponse:
    dataset = get_object_or_404(Dataset.objects.ready(), pk=pk)
    if format not in FORMATS:
        raise Http404
    return download(export_dataset(dataset, format), dataset.name)


@reader
def run_export(request: HttpRequest, pk: int, format: str) -> StreamingHttpResponse:
    run = get_object_or_404(Run.objects.visible(), pk=pk)
    if format not in RUN_FORMATS:
        raise Http404
    return download(export_run(run, format), run.name)


urlpatterns = [
    path("texts/<int:pk>/export.<slug:format>", dataset_export, name="dataset_export"),
    path("runs/<int:pk>/export.<slug:format>", run_export, name="run_export"),
]
