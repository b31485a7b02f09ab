from django.db.models import Count
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path, reverse

from advstudy.dashboard.access import reader, researcher
from advstudy.dashboard.pages import confirm_deletion, effect_of_deleting, page_of
from advstudy.downloads import download, require_format
from attacks.formats.writers import FORMATS
from attacks.models import Dataset, Text
from attacks.services.deletion import delete_dataset
from attacks.services.exports import export_dataset


@reader
def datasets(request: HttpRequest) -> HttpResponse:
    rows = Dataset.objects.ready().annotate(run_count=Count("runs")).order_by("-id")
    return render(request, "dashboard/datasets.html", {"page": page_of(request, rows)})


@reader
def dataset(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset.objects.ready(), pk=pk)
    page = page_of(request, dataset.texts.order_by("pk"))
    return render(request, "dashboard/dataset.html", {"dataset": dataset, "page": page})


@reader
def dataset_text(request: HttpRequest, pk: int) -> HttpResponse:
    text = get_object_or_404(Text.objects.filter(dataset__ready=True), pk=pk)
    return render(request, "dashboard/text.html", {"text": text})


@reader
def dataset_export(request: HttpRequest, pk: int, extension: str) -> StreamingHttpResponse:
    dataset = get_object_or_404(Dataset.objects.ready(), pk=pk)
    require_format(extension, FORMATS)
    return download(export_dataset(dataset, extension), dataset.name)


@researcher
def dataset_delete(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset.objects.ready(), pk=pk)
    lost = f"Its texts ({dataset.size:,}) and the runs on them ({dataset.runs.count()}) will be lost. "
    lost += effect_of_deleting(dataset.runs.all())
    back = reverse("dashboard:dataset", args=[pk])
    return confirm_deletion(request, dataset, delete_dataset, lost=lost, back=back, then="dashboard:datasets")


urlpatterns = [
    path("texts/", datasets, name="datasets"),
    path("texts/<int:pk>/", dataset, name="dataset"),
    path("texts/<int:pk>/export.<slug:extension>", dataset_export, name="dataset_export"),
    path("texts/<int:pk>/delete/", dataset_delete, name="dataset_delete"),
    path("texts/text/<int:pk>/", dataset_text, name="dataset_text"),
]
