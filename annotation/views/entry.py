"""From a study's link to consent. Only the consent form's POST takes places, so no crawler or link preview can."""

import re
from typing import Any

from django.conf import settings
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt

from annotation.models import Ending, Entry, Invitation, Progress, State, Study, Volunteer
from annotation.models.studies import new_token
from annotation.models.wording import StudyLanguage
from annotation.services.exits import exit_for
from annotation.services.joining import Arrival, NoRoom, TookPart, join, minutes_on_offer
from annotation.views import screens
from annotation.views.guards import (
    CLEARED,
    TOKEN,
    admits_another,
    retry_page,
    see_other,
    sent_by_another_site,
    volunteer_page,
)
from annotation.views.language import speak

COOKIE = "volunteer"
PARTS_COOKIE = "parts"  # for every link, so that another wave knows who returns
PARTS_KEPT = 20
COOKIE_SECONDS = 90 * 24 * 3600
# A placeholder that the panel did not fill in would make everybody the same person.
_PANEL_ID = re.compile(r"(?!\{\{|\$\{|%.*%$|\[.*\]$).{1,200}")


@csrf_exempt
@volunteer_page
def by_link(request: HttpRequest, token: str) -> HttpResponse:
    study, form = get_object_or_404(Study, token=token), _form(request)
    speak(request, study)
    if study.entry == Entry.INVITATION:
        return _turned_away(request, study, "invitation")
    if study.entry == Entry.PANEL:
        panel_id = request.GET.get(study.panel_parameter, "").strip()
        if not (_PANEL_ID.fullmatch(panel_id) and panel_id.isprintable()):
            return _turned_away(request, study, "panel")
        return _door(request, Arrival(study, _ticket(form), panel_id))

    if "forget" in form:
        return _forget(request, study, form.get("forget", ""))
    arrival, remembered = Arrival(study, _ticket(form), remembered=_parts(request)), request.COOKIES.get(COOKIE, "")
    earlier = study.volunteers.filter(token=remembered).first() if TOKEN.fullmatch(remembered) else None
    if earlier is None:
        return _door(request, arrival)
    if "resume" in form or earlier.token == arrival.token:
        return _let_in(request, earlier)
    unfinished = earlier.progress in (Progress.ACTIVE, Progress.LAPSED)
    return render(request, "volunteer/same_person.html", {"title": study.title, "unfinished": unfinished})


@csrf_exempt
@volunteer_page
def by_invitation(request: HttpRequest, token: str) -> HttpResponse:
    invitation = get_object_or_404(Invitation.objects.exclude(study__state=State.DELETED), token=token)
    speak(request, invitation.study)
    if "forget" in (form := _form(request)):
        return _forget(request, invitation.study, "")
    return _door(request, Arrival(invitation.study, _ticket(form), invitation=token, remembered=_parts(request)))


def _form(request: HttpRequest) -> QueryDict:
    """Another site may not consent for anyone. A CSRF token would also shut out all who have no cookies."""
    return QueryDict() if sent_by_another_site(request) else request.POST


def _ticket(form: QueryDict) -> str:
    ticket = form.get("ticket") or new_token()
    if not TOKEN.fullmatch(ticket):
        raise BadRequest
    return ticket


def _parts(request: HttpRequest) -> tuple[int, ...]:
    return tuple(map(int, (request.get_signed_cookie(PARTS_COOKIE, None) or "").replace("-", " ").split()))


def _door(request: HttpRequest, arrival: Arrival) -> HttpResponse:
    try:
        return _answer_the_door(request, arrival)
    except TookPart:
        return _turned_away(request, arrival.study, "other wave", Ending.FULL, arrival.panel_id)


def _answer_the_door(request: HttpRequest, arrival: Arrival) -> HttpResponse:
    study, consent = arrival.study, _form(request).get("consent")
    if volunteer := arrival.volunteer():
        return _admit(request, arrival, volunteer)
    if consent == "no":
        return _turned_away(request, study, "declined", Ending.DECLINED, arrival.panel_id)
    if study.state == State.OPEN and not study.simulated:
        if consent == "yes":
            if not admits_another(request):
                return retry_page(request, status=429)
            try:
                return _admit(request, arrival, join(arrival))
            except NoRoom:
                study.refresh_from_db(fields=["state"])
        elif minutes := minutes_on_offer(study):
            arrival.person()  # so that nobody consents in vain
            offer = {"minutes": minutes, "ticket": new_token(), "cleared": CLEARED in request.GET}
            return render(request, "volunteer/consent.html", screens.consent(study) | offer)
    if study.state in (State.DRAFT, State.PAUSED):  # an exit would end their submission, and they may come back
        return _turned_away(request, study, study.state)
    reason = "simulated" if study.simulated else "full" if study.state == State.OPEN else study.state
    return _turned_away(request, study, reason, Ending.FULL, arrival.panel_id)


def _admit(request: HttpRequest, arrival: Arrival, volunteer: Volunteer) -> HttpResponse:
    """The private link can erase answers, but a panel's ids may be guessed and a used invitation passed on."""
    if volunteer.token in (arrival.token, request.COOKIES.get(COOKIE)):
        return _let_in(request, volunteer)
    if arrival.invitation and volunteer.progress == Progress.FINISHED:
        return _turned_away(request, arrival.study, "finished", volunteer.outcome)
    return see_other(reverse("volunteer:step", args=[volunteer.guest_token]))


def _let_in(request: HttpRequest, volunteer: Volunteer) -> HttpResponse:
    response = see_other(private := reverse("volunteer:step", args=[volunteer.token]))
    if request.LANGUAGE_CODE != StudyLanguage.ENGLISH:  # for the page that says that the database is out of reach
        name = settings.LANGUAGE_COOKIE_NAME
        response.set_cookie(name, request.LANGUAGE_CODE, COOKIE_SECONDS, path=private, **_guarded(request))
    response.set_cookie(COOKIE, volunteer.token, COOKIE_SECONDS, path=request.path, **_guarded(request))
    parts = list(dict.fromkeys([volunteer.pk, *_parts(request)]))[:PARTS_KEPT]
    response.set_signed_cookie(PARTS_COOKIE, "-".join(map(str, parts)), max_age=COOKIE_SECONDS, **_guarded(request))
    return response


def _forget(request: HttpRequest, study: Study, shown_token: str) -> HttpResponse:
    """The private link is still in the browser's history, so there it is made to lead back here."""
    response = see_other(request.path)
    response.delete_cookie(COOKIE, path=request.path)
    response.delete_cookie(PARTS_COOKIE)
    if TOKEN.fullmatch(token := shown_token or request.COOKIES.get(COOKIE, "")):
        private = reverse("volunteer:step", args=[token])
        response.set_cookie(f"{CLEARED}-{token}", study.token, path=private, **_guarded(request))
    return response


def _guarded(request: HttpRequest) -> dict[str, Any]:
    return {"secure": request.is_secure(), "httponly": True, "samesite": "Lax"}


def _turned_away(
    request: HttpRequest, study: Study, reason: str, outcome: str = "", panel_id: str = ""
) -> HttpResponse:
    context = {"title": study.title, "reason": reason, "exit": outcome and exit_for(study, outcome, panel_id)}
    by_browser = study.entry != Entry.PANEL and not study.annotators  # is how those who return are known
    return render(request, "volunteer/turned_away.html", context | {"by_browser": by_browser})
