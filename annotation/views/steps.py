"""A volunteer's private link. Its token is the credential, so these views need no cookie and no CSRF token."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt

from annotation.models import Entry, Page, PanelId, Progress, Step, Volunteer
from annotation.services.answering import repeats_answers, take_step
from annotation.services.erasure import withdraw
from annotation.services.exits import exit_for
from annotation.services.lookups import current_step, find_volunteer
from annotation.services.pool import IDLE_MINUTES
from annotation.views import screens
from annotation.views.guards import see_other, volunteer_page
from annotation.views.language import speak
from annotation.views.links import public_link
from annotation.views.numbers import whole_number
from attacks.errors import InputError

IN_PLACE = "HTTP_X_IN_PLACE"  # sent by volunteer.js, which swaps the next page in and so needs no redirect


@csrf_exempt
@volunteer_page
def step(request: HttpRequest, token: str) -> HttpResponse:
    volunteer = volunteer_or_404(request, token)
    current = current_step(volunteer)
    if request.method != "POST" or current is None:
        return _show(request, volunteer, current)

    key = request.POST.get("step", "")
    if key != current.key:
        return _show_after_repeat(request, volunteer, current, key)
    try:
        given = screens.given_in(request.POST, volunteer.study, current)
        moved = take_step(volunteer, current, given=given, active_ms=whole_number(request.POST.get("ms")))
    except InputError as error:
        return _show(request, volunteer, current, notice=str(error), status=400)
    if not moved:
        volunteer = volunteer_or_404(request, token)
        return _show_after_repeat(request, volunteer, current_step(volunteer), key)
    return _show(request, volunteer, current_step(volunteer)) if IN_PLACE in request.META else see_other(request.path)


@csrf_exempt
@volunteer_page
def leave(request: HttpRequest, token: str) -> HttpResponse:
    volunteer = volunteer_or_404(request, token)
    back = reverse("volunteer:step", args=[token])
    guest = token != volunteer.token
    if request.POST.get("withdraw") == "yes" and not guest:
        withdraw(volunteer)
    if volunteer.progress == Progress.WITHDRAWN:
        return see_other(back)
    context = {"title": volunteer.study.title, "guest": guest, "back": back, "link": public_link(request, back)}
    if current := current_step(volunteer):
        context |= {"step": current.key, "minutes": volunteer.study.lease_minutes}
        context["keeps_places"] = bool(volunteer.study.annotators)
        context["from_panel"] = volunteer.study.entry == Entry.PANEL
        context["idle_minutes"] = None if volunteer.took_part else IDLE_MINUTES
    return render(request, "volunteer/leave.html", context)


def volunteer_or_404(request: HttpRequest, token: str) -> Volunteer:
    if volunteer := find_volunteer(token):
        speak(request, volunteer.study)
        return volunteer
    raise Http404


def _show_after_repeat(request: HttpRequest, volunteer: Volunteer, current: Step | None, key: str) -> HttpResponse:
    """Replies to a double click, a retry, an old page or a second tab, none of which changes anything."""
    if current is None:
        return _show(request, volunteer, None)
    earlier = volunteer.steps.filter(key=key, position__lt=volunteer.position).first() if key.isalnum() else None
    if earlier is None:
        return _show(request, volunteer, current, notice=_("That answer is not for this page."), status=400)
    if not repeats_answers(volunteer, earlier, screens.given_in(request.POST, volunteer.study, earlier)):
        return _show(request, volunteer, current, notice=_("You had answered that already. Your first answer stands."))
    return _show(request, volunteer, current) if IN_PLACE in request.META else see_other(request.path)


def _show(
    request: HttpRequest, volunteer: Volunteer, current: Step | None, *, notice: str = "", status: int = 200
) -> HttpResponse:
    if current is None:
        template, context = "volunteer/end.html", _ending(request, volunteer)
    else:
        passed = None
        if current.page == Page.FEEDBACK:
            passed = volunteer.answers.filter(position=current.position - 1, value=1).exists()
        template, context = screens.step(volunteer.study, current, length=volunteer.length, passed=passed)
        if volunteer.study.annotators:
            context |= {"review": f"{request.path}answers/", "number": current.position + 1, "pages": volunteer.length}
    if IN_PLACE in request.META:
        context["frame"] = "volunteer/in_place.html"
    if current is None or IN_PLACE not in request.META:
        context["leave"] = f"{request.path}leave/"  # by the token that they came with
    return HttpResponse(render_to_string(template, context | {"notice": notice}), status=status)


def _ending(request: HttpRequest, volunteer: Volunteer) -> dict[str, Any]:
    study = volunteer.study
    panel_id = PanelId.objects.filter(volunteer=volunteer).values_list("value", flat=True).first() or ""
    context: dict[str, Any] = {
        "title": study.title,
        "withdrawn": volunteer.progress == Progress.WITHDRAWN,
        "finished": volunteer.progress == Progress.FINISHED,
        "no_room": volunteer.progress == Progress.NO_ROOM,
        "exit": exit_for(study, volunteer.outcome, panel_id),
        "link": public_link(request, request.path) if volunteer.token in request.path else "",
    }
    came_by_old_link = study.link_replaced_at and volunteer.consented_at < study.link_replaced_at
    if study.entry == Entry.LINK and context["link"] and not came_by_old_link:
        context |= {"door": reverse("volunteer:study", args=[study.token]), "token": volunteer.token}
    return context
