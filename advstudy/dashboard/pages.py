"""What many of the dashboard's pages do alike."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from advstudy.dashboard.forms import errors_as_messages
from annotation.models import State, Study
from annotation.views.numbers import whole_number
from attacks.models import Hardening, Run
from attacks.services.comparison import MOST_RUNS

PAGE_SIZE = 20


def effect_of_deleting(runs: Iterable[Run]) -> str:
    drafts = Study.objects.filter(state=State.DRAFT, runs__in=runs).distinct()
    stay = "Launched studies keep their own copies and all their answers."
    hardened = Hardening.objects.filter(runs__in=runs).distinct()
    losses = [f"The draft “{study}” will lose a method." for study in drafts]
    losses += [f"The before-and-after figures of “{hardening.victim}” will be incomplete." for hardening in hardened]
    return " ".join([*losses, stay])


def page_of(request: HttpRequest, rows: Any, size: int = PAGE_SIZE) -> Page:
    return Paginator(rows, size).get_page(request.GET.get("page"))


def launched_study(pk: int) -> Study:
    study = get_object_or_404(Study, pk=pk)
    if not study.launched:
        raise Http404
    return study


def confirm_deletion(
    request: HttpRequest, row: Any, delete: Callable[[Any], None], *, lost: str, back: str, then: str
) -> HttpResponse:
    """Asks first. `back` is the address for those who think better of it, and `then` names the list to go on to."""
    if request.method != "POST":
        return render(request, "dashboard/confirm_delete.html", {"name": row, "consequence": lost, "back": back})
    with errors_as_messages(request):
        delete(row)
        messages.success(request, f"Deleted {row}.")
    return redirect(then)


def with_ticked_runs(view: Callable[[HttpRequest, list[Run]], HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Gives a view the runs that its address lists, or else leads back to where they are ticked."""

    @wraps(view)
    def wrapper(request: HttpRequest) -> HttpResponseBase:
        asked = list(filter(None, map(whole_number, request.GET.getlist("runs"))))
        runs = list(Run.objects.visible().filter(pk__in=asked).order_by("pk"))
        if not 1 <= len(runs) <= MOST_RUNS:
            messages.error(request, f"Tick the runs to compare, up to {MOST_RUNS} of them.")
            return redirect("dashboard:runs")
        return view(request, runs)

    return wrapper
