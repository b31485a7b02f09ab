"""An annotator's own progress and answers, and the page on which they change one."""

from collections import defaultdict
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt

from annotation.models import Step, Volunteer
from annotation.questions.base import Shows
from annotation.services.corrections import correct, correctable_steps
from annotation.views import screens
from annotation.views.guards import see_other, volunteer_page
from annotation.views.steps import volunteer_or_404
from attacks.errors import InputError

ANSWERS_ON_A_PAGE = 25
OPENING_CHARACTERS = 120


@csrf_exempt
@volunteer_page
def review(request: HttpRequest, token: str) -> HttpResponse:
    volunteer = volunteer_or_404(request, token)
    back = reverse("volunteer:step", args=[token])
    if not volunteer.study.annotators:
        return see_other(back)
    if "step" not in request.GET:
        return _list(request, volunteer, back)
    key = request.GET["step"]
    step = correctable_steps(volunteer).filter(key=key).select_related("item").first() if key.isalnum() else None
    if step is None:
        return _list(request, volunteer, back, notice=_("That answer can no longer be changed."), status=409)
    if request.method != "POST":
        return _page_again(request, volunteer, step)
    try:
        correct(volunteer, step, given=screens.given_in(request.POST, volunteer.study, step))
    except InputError as error:
        return _page_again(request, volunteer, step, notice=str(error), status=400)
    later = correctable_steps(volunteer).filter(position__gt=step.position).count()
    return see_other(f"{request.path}?page={later // ANSWERS_ON_A_PAGE + 1}#{step.key}")


def _list(
    request: HttpRequest, volunteer: Volunteer, back: str, *, notice: str = "", status: int = 200
) -> HttpResponse:
    steps = correctable_steps(volunteer).select_related("item").order_by("-position")
    page = Paginator(steps, ANSWERS_ON_A_PAGE).get_page(request.GET.get("page"))
    given = _answers_as_given(volunteer, list(page))
    rows = [
        {"key": step.key, "number": step.position + 1, "text": _opening(volunteer, step), "given": given[step.position]}
        for step in page
    ]
    context = {"title": volunteer.study.title, "parts": _parts(volunteer), "rows": rows, "page": page, "back": back}
    return render(request, "volunteer/review.html", context | {"notice": notice}, status=status)


def _page_again(
    request: HttpRequest, volunteer: Volunteer, step: Step, *, notice: str = "", status: int = 200
) -> HttpResponse:
    _template, context = screens.step(volunteer.study, step, length=volunteer.length)
    context |= {"given": _answers_as_given(volunteer, [step])[step.position], "notice": notice, "back": request.path}
    return render(request, "volunteer/correction.html", context, status=status)


def _parts(volunteer: Volunteer) -> list[dict[str, Any]]:
    done = Count("pk", filter=Q(position__lt=volunteer.position))
    counts = volunteer.steps.exclude(place=None).values("task").annotate(done=done, total=Count("pk")).order_by()
    by_task = {row["task"]: row for row in counts}
    tasks = [task for task in volunteer.study.tasks if task.code in by_task]
    return [{"heading": screens.heading(task), **by_task[task.code]} for task in tasks]


def _answers_as_given(volunteer: Volunteer, steps: list[Step]) -> dict[int, list[str]]:
    """By the step's position."""
    questions, given = volunteer.study.questionnaire.questions, defaultdict(list)
    for answer in volunteer.answers.filter(position__in=[step.position for step in steps]).order_by("pk"):
        given[answer.position].append(screens.translated(questions[answer.question]).as_given(answer.reply) or "–")
    return given


def _opening(volunteer: Volunteer, step: Step) -> str:
    """Of the text that came first on the page, so that it tells nothing new."""
    if step.item is None:
        return ""
    is_pair = volunteer.study.questionnaire.pages[step.task].shows is Shows.BOTH
    text = step.item.original if is_pair and not step.variant_first else step.item.text
    return Truncator(text).chars(OPENING_CHARACTERS)
