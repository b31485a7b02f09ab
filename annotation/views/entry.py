"""From a study's link to consent. Only the consent form's POST takes places, so no crawler or link preview can."""

import re
from http import HTTPStatus
from typing import Any

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from annotation.models import Entry, Invitation, Progress, State, Study, Volunteer
from annotation.models.studies import new_token
from annotation.services import pool
from annotation.services.exits import Ending, exit_for, outcome_of
from annotation.services.joining import Arrival, NoRoom, join
from annotation.views import screens
from annotation.views.guards import admits_another, retry_page, volunteer_page

COOKIE = "volunteer"
COOKIE_SECONDS = 90 * 24 * 3600
_TICKET = re.compile(r"[0-9a-f]{32}")
# A placeholder that the panel did not fill in would make everybody the same person.
_PANEL_ID = re.compile(r"(?!\{\{|\$\{|%.*%$|\[.*\]$).{1,200}")


@volunteer_page
def by_link(request: HttpRequest, token: str) -> HttpResponse:
    study = get_object_or_404(Study, token=token)
    ticket = request.POST.get("ticket") or new_token()
    if not _TICKET.fullmatch(ticket):
        raise BadRequest
    if study.entry == Entry.INVITATION:
        return _turned_away(request, study, "invitation")
    if study.entry == Entry.PANEL:
        panel_id = request.GET.get(study.panel_parameter, "").strip()
        if not (_PANEL_ID.fullmatch(panel_id) and panel_id.isprintable()):
            return _turned_away(request, study, "panel")
        return _door(request, Arrival(study, ticket, panel_id))

    if "forget" in request.POST:
        response: HttpResponse = see_other(request.path)
        response.delete_cookie(COOKIE, path=request.path)
        return response
    remembered = request.COOKIES.get(COOKIE, "")
    if _TICKET.fullmatch(remembered) and (volunteer := study.volunteers.filter(token=remembered).first()):
        return _let_in(request, volunteer)
    return _door(request, Arrival(study, ticket))


@volunteer_page
def by_invitation(request: HttpRequest, token: str) -> HttpResponse:
    invitation = get_object_or_404(Invitation.objects.exclude(study__state=State.DELETED), token=token)
    return _door(request, Arrival(invitation.study, invitation.token))


def see_other(url: str) -> HttpResponseRedirect:
    return HttpResponseRedirect(url, status=HTTPStatus.SEE_OTHER)


def _door(request: HttpRequest, arrival: Arrival) -> HttpResponse:
    study = arrival.study
    if volunteer := arrival.volunteer():
        return _admit(request, arrival, volunteer)
    if request.POST.get("consent") == "no":
        return _turned_away(request, study, "declined", Ending.DECLINED, arrival.panel_id)
    if study.state == State.OPEN and not study.simulated:
        if request.POST.get("consent") == "yes":
            if not admits_another(request):
                return retry_page(request, status=429)
            try:
                return _admit(request, arrival, join(arrival))
            except NoRoom:
                study.refresh_from_db(fields=["state"])
        elif pool.has_room(study):
            return render(request, "volunteer/consent.html", screens.consent(study) | {"ticket": new_token()})
    reason = "simulated" if study.simulated else "full" if study.state == State.OPEN else study.state
    return _turned_away(request, study, reason, Ending.FULL, arrival.panel_id)


def _admit(request: HttpRequest, arrival: Arrival, volunteer: Volunteer) -> HttpResponse:
    """The private link can erase answers, but a panel's ids may be guessed and a used invitation passed on."""
    if request.COOKIES.get(COOKIE) != volunteer.token:
        if arrival.token != volunteer.token:
            return see_other(reverse("volunteer:step", args=[volunteer.guest_token]))
        if volunteer.progress == Progress.FINISHED:
            return _turned_away(request, arrival.study, "finished", outcome_of(volunteer), arrival.panel_id)
    return _let_in(request, volunteer)


def _let_in(request: HttpRequest, volunteer: Volunteer) -> HttpResponse:
    response = see_other(reverse("volunteer:step", args=[volunteer.token]))
    guarded: dict[str, Any] = {"secure": request.is_secure(), "httponly": True, "samesite": "Lax"}
    response.set_cookie(COOKIE, volunteer.token, COOKIE_SECONDS, path=request.path, **guarded)
    return response


def _turned_away(
    request: HttpRequest, study: Study, reason: str, outcome: Ending | None = None, panel_id: str = ""
) -> HttpResponse:
    context = {"title": study.title, "reason": reason, "exit": outcome and exit_for(study, outcome, panel_id)}
    return render(request, "volunteer/turned_away.html", context)
