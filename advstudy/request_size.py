"""Refuses an oversized upload by its declared length, before the CSRF check would read it all."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from attacks.formats import limits

LARGEST_REQUEST = limits.FILE_BYTES + limits.MB  # with room for the form's other fields


def refuse_oversized(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        length = str(request.META.get("CONTENT_LENGTH", ""))[:20]
        if not length.isdecimal() or int(length) <= LARGEST_REQUEST:
            return get_response(request)
        return HttpResponse(limits.FILE_TOO_LARGE, "text/plain; charset=utf-8", status=413)

    return middleware
