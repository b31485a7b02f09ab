"""What every volunteer page needs around it."""

import ipaddress
import logging
import traceback
from collections.abc import Callable
from functools import wraps

from django.conf import settings
from django.core.cache import cache
from django.db import Error as DatabaseError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.crypto import salted_hmac
from django.views.decorators.http import require_http_methods

logger = logging.getLogger(__name__)

HOUR = 3600

VolunteerView = Callable[..., HttpResponse]


def volunteer_page(view: VolunteerView) -> VolunteerView:
    @require_http_methods(["GET", "HEAD", "POST"])
    @wraps(view)
    def guarded(request: HttpRequest, token: str) -> HttpResponse:
        try:
            response = view(request, token)
        except Http404:
            response = render(request, "404.html", status=404)
        except DatabaseError as error:
            # Not its message, which may quote the row and so the token.
            where = "".join(traceback.format_tb(error.__traceback__))
            logger.error("A volunteer was asked to retry, after %s at:\n%s", type(error).__name__, where)
            response = retry_page(request, status=503)
        response["Cache-Control"] = "no-store"  # so that the back button shows the present step
        response["Referrer-Policy"] = "strict-origin"  # the path is the private link
        response["X-Volunteer-Page"] = "1"  # so that volunteer.js takes no proxy's or hotel's page for a reply
        return response

    return guarded


def retry_page(request: HttpRequest, *, status: int) -> HttpResponse:
    """Holds what was sent in a form that sends it again. It needs no database."""
    context = {"fields": list(request.POST.items()), "crowded": status == 429}
    return render(request, "volunteer/retry.html", context, status=status)


def admits_another(request: HttpRequest) -> bool:
    """Counts new volunteers by address, in this process's memory and under a keyed hash."""
    key = salted_hmac("new volunteers", _network(request.META.get("REMOTE_ADDR", ""))).hexdigest()
    cache.add(key, 0, HOUR)
    try:
        return cache.incr(key) <= settings.NEW_VOLUNTEERS_PER_HOUR
    except ValueError:  # the hour ended between the two calls
        return True


def _network(address: str) -> str:
    """One IPv6 customer has a whole /64 to pick addresses from."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.ip_network((parsed, 64), strict=False))
