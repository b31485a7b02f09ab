from collections.abc import Callable

from django.conf import settings
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.translation import override
from django.views import defaults

from advstudy.server.disk import disk_trouble
from attacks import schema
from attacks.schema import Schema

View = Callable[..., HttpResponseBase]


def health(request: HttpRequest) -> HttpResponse:
    if disk_trouble():
        return HttpResponse("disk full", status=503, content_type="text/plain")
    try:
        found = schema.compare(schema.applied())
    except DatabaseError:
        return HttpResponse("no database", status=503, content_type="text/plain")
    return HttpResponse(found.value, status=200 if found is Schema.CURRENT else 503, content_type="text/plain")


def _in_the_studys_language(error_page: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    def respond(request: HttpRequest, *args: Exception, **cause: Exception) -> HttpResponse:
        with override(getattr(request, "LANGUAGE_CODE", settings.LANGUAGE_CODE)):
            return error_page(request, *args, **cause)

    return respond


bad_request = _in_the_studys_language(defaults.bad_request)
server_error = _in_the_studys_language(defaults.server_error)
