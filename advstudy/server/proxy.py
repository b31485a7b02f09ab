from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponseBase

from advstudy.views import View


def forwarded_address(get_response: View) -> View:
    """Behind the proxy every request comes from one address, which would make rate limits hit everyone at once."""
    if not settings.BEHIND_HTTPS_PROXY:
        raise MiddlewareNotUsed

    def middleware(request: HttpRequest) -> HttpResponseBase:
        # The proxy appends the last entry; the client can forge the others.
        if address := request.headers.get("X-Forwarded-For", "").rpartition(",")[2].strip():
            request.META["REMOTE_ADDR"] = address
        return get_response(request)

    return middleware
