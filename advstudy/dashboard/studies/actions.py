"""The buttons on a study's page."""

from collections.abc import Callable
from functools import wraps

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from advstudy.dashboard.access import researcher
from advstudy.dashboard.forms import errors_as_messages
from advstudy.dashboard.pages import confirm_deletion
from annotation.models import Study
from annotation.services import deletion, launching, simulation, studies
from annotation.services.progress import tally

Action = Callable[..., HttpResponse | None]  # of the request, the study and the rest of the address


def on_study(action: Action) -> Callable[..., HttpResponse]:
    """Finds the study and, unless the action leads elsewhere, returns to its page with any refusal."""

    @wraps(action)
    def view(request: HttpRequest, pk: int, **address: str) -> HttpResponse:
        with errors_as_messages(request):
            if response := action(request, get_object_or_404(Study, pk=pk), **address):
                return response
        return redirect("dashboard:study", pk)

    return view


def button(action: Action) -> Callable[..., HttpResponseBase]:
    return researcher(require_POST(on_study(action)))


@button
def launch(request: HttpRequest, study: Study) -> None:
    if not study.launched:  # a double click is no mistake
        launching.launch(study)


@button
def pause(request: HttpRequest, study: Study) -> None:
    studies.pause(study)


@button
def resume(request: HttpRequest, study: Study) -> None:
    studies.resume(study)


@researcher
@on_study
def close(request: HttpRequest, study: Study) -> HttpResponse:
    if request.method != "POST":
        return render(request, "dashboard/studies/close.html", {"study": study, "tally": tally(study)})
    studies.close(study)
    return redirect("dashboard:results", study.pk)


@researcher
@on_study
def replace_link(request: HttpRequest, study: Study) -> HttpResponse | None:
    if request.method != "POST":
        return render(request, "dashboard/studies/replace_link.html", {"study": study})
    studies.replace_link(study)
    messages.success(request, "The old link no longer works. Hand out the new one.")
    return None


@button
def copy(request: HttpRequest, study: Study) -> HttpResponse:
    draft = studies.copy_study(study)
    if study.has_lost_runs:
        messages.warning(request, "Some of the study’s runs have been deleted, so this copy lacks them.")
    return redirect("dashboard:study_edit", draft.pk)


@button
def simulate(request: HttpRequest, study: Study) -> HttpResponse:
    return redirect("dashboard:job", simulation.simulate_later(study).pk)


@researcher
@on_study
def delete(request: HttpRequest, study: Study) -> HttpResponse:
    lost, back = deletion.what_would_be_lost(study), reverse("dashboard:study", args=[study.pk])
    return confirm_deletion(request, study, deletion.delete_study, lost=lost, back=back, then="dashboard:studies")
