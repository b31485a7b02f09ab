from collections.abc import Callable

from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, HttpResponseBase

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
