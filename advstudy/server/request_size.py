"""Refuses an oversized upload by its declared length, before the CSRF check would read it all."""

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest, HttpResponse, HttpResponseBase, parse_cookie

from advstudy.accounts.tokens import find_token
from advstudy.server.transfers import FORM_BYTES
from advstudy.views import View
from attacks.formats import limits

LARGEST_REQUEST = limits.FILE_BYTES + limits.MB  # with room for the form's other fields
LARGEST_FROM_A_STRANGER = FORM_BYTES


def refuse_oversized(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        if _declared_length(request) <= LARGEST_REQUEST:
            return get_response(request)
        return HttpResponse(limits.FILE_TOO_LARGE, "text/plain; charset=utf-8", status=413)

    return middleware


def refuse_large_from_strangers(get_response: View) -> View:
    """Django would write an upload to disk on any page, before it asks who sent it. The API asks first."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        small = _declared_length(request) <= LARGEST_FROM_A_STRANGER
        if small or request.path.startswith("/api/") or request.user.is_authenticated:
            return get_response(request)
        return HttpResponse("Sign in before you send this much.", "text/plain", status=413)

    return middleware


def has_account(cookies: str, authorization: str) -> bool:
    """Whether these headers carry a session or a token. It only reads, so it never waits for the write lock."""
    session = SessionStore(parse_cookie(cookies).get(settings.SESSION_COOKIE_NAME))
    return SESSION_KEY in session or find_token(authorization.partition(" ")[2].strip()) is not None


def _declared_length(request: HttpRequest) -> int:
    length = str(request.META.get("CONTENT_LENGTH", ""))[:20]
    return int(length) if length.isdecimal() else 0
