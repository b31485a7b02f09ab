from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse

from advstudy.dashboard.access import reader, researcher
from attacks.models import Dataset
from attacks.services.deletion import delete_dataset

PAGE_SIZE = 20


@reader
def datasets(request: HttpRequest) -> HttpResponse:
    rows = Dataset.objects.ready().annotate(run_count=Count("runs")).order_by("-id")
    page = Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "dashboard/datasets.html", {"page": page})


@reader
def dataset(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset.objects.ready(), pk=pk)
    page = Paginator(dataset.texts.order_by("pk"), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "dashboard/dataset.html", {"dataset": dataset, "page": page})


@researcher
def dataset_delete(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset.objects.ready(), pk=pk)
    if request.method == "POST":
        delete_dataset(dataset)
        messages.success(request, f"Deleted {dataset}.")
        return redirect("dashboard:datasets")
    consequence = (
        f"Its texts ({dataset.size:,}) and the runs on them ({dataset.runs.count()}) will be lost. "
        "Launched studies keep their own copies and all their answers."
    )
    context = {"name": dataset, "consequence": consequence, "back": reverse("dashboard:dataset", args=[pk])}
    return render(request, "dashboard/confirm_delete.html", context)


urlpatterns = [
    path("texts/", datasets, name="datasets"),
    path("texts/<int:pk>/", dataset, name="dataset"),
    path("texts/<int:pk>/delete/", dataset_delete, name="dataset_delete"),
]
