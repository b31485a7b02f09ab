"""What every volunteer page needs around it."""

import ipaddress
import logging
import re
import traceback
from collections.abc import Callable
from functools import wraps
from http import HTTPStatus

from django.conf import settings
from django.core.cache import cache
from django.db import Error as DatabaseError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.urls import reverse
from django.utils import translation
from django.utils.crypto import salted_hmac
from django.views.decorators.http import require_http_methods

from annotation.models import Study, Volunteer
from annotation.views.language import language_of

logger = logging.getLogger(__name__)

HOUR = 3600
TOKEN = re.compile(r"[0-9a-f]{32}")
CLEARED = "cleared"

VolunteerView = Callable[..., HttpResponse]


def volunteer_page(view: VolunteerView) -> VolunteerView:
    @require_http_methods(["GET", "HEAD", "POST"])
    @wraps(view)
    def guarded(request: HttpRequest, token: str) -> HttpResponse:
        try:
            response = _past_cleared_link(request, token) or view(request, token)
        except (Http404, Study.DoesNotExist, Volunteer.DoesNotExist):  # those two if it is deleted meanwhile
            translation.activate(language_of(request))
            response = render(request, "404.html", status=404)
        except DatabaseError as error:
            # Not its message, which may quote the row and so the token.
            where = "".join(traceback.format_tb(error.__traceback__))
            logger.error("A volunteer was asked to retry, after %s at:\n%s", type(error).__name__, where)
            translation.activate(language_of(request))
            response = retry_page(request, status=503)
        finally:
            translation.activate(settings.LANGUAGE_CODE)  # the thread's next request may be a researcher's
        response["Cache-Control"] = "no-store"  # so that the back button shows the present step
        response["Referrer-Policy"] = "strict-origin"  # the path is the private link
        response["X-Volunteer-Page"] = "1"  # so that volunteer.js takes no proxy's or hotel's page for a reply
        return response

    return guarded


def see_other(url: str) -> HttpResponseRedirect:
    return HttpResponseRedirect(url, status=HTTPStatus.SEE_OTHER)


def sent_by_another_site(request: HttpRequest) -> bool:
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    # Over plain HTTP, browsers send only this.
    origin = request.headers.get("Origin")
    return origin is not None and origin not in (f"{request.scheme}://{request.get_host()}", settings.PUBLIC_URL)


def retry_page(request: HttpRequest, *, status: int) -> HttpResponse:
    """Holds what was sent in a form that sends it again. It needs no database."""
    context = {
        "fields": [(name, value) for name, values in request.POST.lists() for value in values],
        "crowded": status == 429,
    }
    return render(request, "volunteer/retry.html", context, status=status)


def admits_another(request: HttpRequest) -> bool:
    """Counts new volunteers by address, in this process's memory and under a keyed hash."""
    key = salted_hmac("new volunteers", _network(request.META.get("REMOTE_ADDR", ""))).hexdigest()
    cache.add(key, 0, HOUR)
    try:
        return cache.incr(key) <= settings.NEW_VOLUNTEERS_PER_HOUR
    except ValueError:  # the hour ended between the two calls
        return True


def _past_cleared_link(request: HttpRequest, token: str) -> HttpResponse | None:
    """In a browser that was handed on, the last person's private link leads to the study's door."""
    if not TOKEN.fullmatch(study_token := request.COOKIES.get(f"{CLEARED}-{token}", "")):
        return None
    return see_other(f"{reverse('volunteer:study', args=[study_token])}?{CLEARED}")


def _network(address: str) -> str:
    """One IPv6 customer has a whole /64 to pick addresses from."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.ip_network((parsed, 64), strict=False))
