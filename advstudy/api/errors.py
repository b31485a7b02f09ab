"""One shape for every error under /api/, whether an endpoint, Django or a middleware refused the request."""

import logging
from collections.abc import Iterator
from typing import Any, TypedDict

from django.core.exceptions import NON_FIELD_ERRORS, RequestDataTooBig
from django.core.exceptions import ValidationError as ModelError
from django.db import OperationalError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.utils.cache import add_never_cache_headers
from rest_framework import views
from rest_framework.exceptions import APIException, NotFound, ValidationError
from rest_framework.response import Response

from advstudy.api.access import ResearchersWrite
from advstudy.api.json import dumps
from advstudy.views import View
from attacks.errors import InputError, WrongState
from attacks.formats import limits

logger = logging.getLogger(__name__)

PREFIX = "/api/"
# Status -> the error's code, and what it means.
MEANINGS = {
    400: ("invalid", "The request is malformed, or asks for something that cannot be done."),
    401: ("not_authenticated", "The token is missing, unknown or revoked."),
    403: ("forbidden", ResearchersWrite.message),
    404: ("not_found", "There is nothing at this address. The reference is at /api/v1/docs."),
    405: ("method_not_allowed", "This address does not take this method."),
    409: ("conflict", "The study is not in a state for this."),
    411: ("length_required", "Send the body with a Content-Length header."),
    413: ("too_large", f"The request is too large. A file may have {limits.FILE_BYTES // limits.MB} MB."),
    415: ("unsupported_media_type", "The body has the wrong Content-Type."),
    429: ("throttled", "Too many requests. Wait for as many seconds as Retry-After says."),
    500: ("server_error", "The server failed. Its log says why."),
    503: ("unavailable", "The database is busy or out of reach. Try again."),
}


class ErrorReport(TypedDict):
    code: str
    message: str
    fields: dict[str, list[str]]


class Error(TypedDict):
    """`message` tells the whole story. `fields` repeats it by the key or filter at fault, if there is one."""

    error: ErrorReport


CONFLICT = {409: Error}  # for the `responses` of an endpoint that depends on a study's state


class Refusal(APIException):
    def __init__(self, status: int, message: str | dict[str, list[str]] = "") -> None:
        super().__init__(message or MEANINGS[status][1])
        self.status_code = status


def handle(error: Exception, context: dict[str, Any]) -> Response | None:
    """Django REST framework's exception handler."""
    error = _translated(error)
    response = views.exception_handler(error, context)
    if response and isinstance(error, APIException):
        fields: dict[str, list[str]] = {}
        sentences = []
        for field, message in _flattened(error.detail):
            sentences.append(f"{field}: {message}" if field else message)
            if field:
                fields.setdefault(field, []).append(message)
        response.data = _error(response.status_code, " ".join(sentences), fields)
    return response


def middleware(get_response: View) -> View:
    """Outermost, to reshape the error pages that Django and the other middleware make."""

    def respond(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith(PREFIX):
            return get_response(request)
        # A redirect to the other spelling would turn a POST into a GET.
        request.path_info = request.path_info.removesuffix("/")
        response = get_response(request)
        if response.status_code >= 400 and isinstance(response, HttpResponse) and not isinstance(response, Response):
            response.content = dumps(_error(response.status_code, "", {}))
            response["Content-Type"], response["Content-Length"] = "application/json", len(response.content)
        add_never_cache_headers(response)
        return response

    return respond


def _error(status: int, message: str, fields: dict[str, list[str]]) -> Error:
    code, meaning = MEANINGS.get(status, MEANINGS[500])
    return {"error": {"code": code, "message": message or meaning, "fields": fields}}


def _translated(error: Exception) -> Exception:
    match error:
        case WrongState():
            return Refusal(409, {error.field or NON_FIELD_ERRORS: [str(error)]})
        case InputError():
            return ValidationError({error.field or NON_FIELD_ERRORS: [str(error)]})
        case ModelError():
            return ValidationError(ModelError(error.update_error_dict({})).message_dict)
        case Http404():
            return NotFound(str(error) or MEANINGS[404][1])
        case RequestDataTooBig():
            return Refusal(413, "The body is too large. Send a file as multipart/form-data to /api/v1/uploads.")
        case OperationalError():
            logger.error("The database failed an API request: %s", error)
            return Refusal(503)
    return error


def _flattened(detail: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """Each message with its dotted path, as in `runs.0`."""
    if isinstance(detail, dict):
        for key, inner in detail.items():
            yield from _flattened(inner, path if key == NON_FIELD_ERRORS else (*path, str(key)))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _flattened(inner, path)
    else:
        yield ".".join(path), str(detail)
