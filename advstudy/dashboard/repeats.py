"""A form that is sent twice, as by a double click, is acted on once, and gets the same reply both times.

Django masks the CSRF token afresh for each page that it draws. So two requests with the same token and the same values
are one submission, and no form needs a field or a script for this.
"""

import hashlib
import json
import time
from contextlib import suppress
from datetime import timedelta

from django.db import DatabaseError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import reverse
from django.utils import timezone

from advstudy.models import Submission
from advstudy.server.threads import transferring
from advstudy.views import View

KEPT_FOR = timedelta(minutes=1)  # from the request, and again from the reply
SECONDS_BETWEEN_LOOKS = 0.1


def act_once(get_response: View) -> View:
    dashboard = reverse("dashboard:home")

    def middleware(request: HttpRequest) -> HttpResponseBase:
        posted = request.method == "POST" and request.path.startswith(dashboard) and request.user.is_authenticated
        if not posted or "csrfmiddlewaretoken" not in request.POST:
            return get_response(request)
        secret = _all_that_was_sent(request)
        while True:
            Submission.objects.filter(expires_at__lt=timezone.now()).delete()
            submission, first = Submission.objects.get_or_create(
                digest=hashlib.sha256(secret).hexdigest(), defaults={"expires_at": timezone.now() + KEPT_FOR}
            )
            row = Submission.objects.filter(pk=submission.pk)
            secret_of_row = secret + str(submission.pk).encode()
            if first:
                return _remembered(get_response(request), row, secret_of_row)
            if reply := _awaited_reply(row):
                return _unpacked(_masked(reply, secret_of_row))

    return middleware


def _all_that_was_sent(request: HttpRequest) -> bytes:
    files = [(file.name, file.size) for _, chosen in request.FILES.lists() for file in chosen]
    return json.dumps([request.user.pk, request.get_full_path(), list(request.POST.lists()), files]).encode()


def _remembered(response: HttpResponseBase, row: QuerySet[Submission], secret: bytes) -> HttpResponseBase:
    with suppress(DatabaseError):  # what was asked is done, and must not be reported as a failure
        if isinstance(response, HttpResponse) and response.status_code < 400:
            row.update(reply=_masked(_packed(response), secret), expires_at=timezone.now() + KEPT_FOR)
        else:
            row.delete()
    return response


def _awaited_reply(row: QuerySet[Submission]) -> bytes | None:
    """None if the first request failed or died, so that this one should try."""
    replies = row.values_list("reply", flat=True)
    while (reply := replies.filter(expires_at__gte=timezone.now()).first()) is not None:
        if reply:
            return bytes(reply)
        transferring()  # or a few more clicks would leave no thread for volunteers
        time.sleep(SECONDS_BETWEEN_LOOKS)
    return None


def _packed(response: HttpResponse) -> bytes:
    cookies = [cookie.OutputString() for cookie in response.cookies.values()]  # messages travel in one
    return json.dumps([response.status_code, dict(response.headers), cookies, response.text]).encode()


def _unpacked(packed: bytes) -> HttpResponse:
    status, headers, cookies, text = json.loads(packed)
    response = HttpResponse(text, status=status, headers=headers)
    for cookie in cookies:
        response.cookies.load(cookie)
    return response


def _masked(content: bytes, secret: bytes) -> bytes:
    """Its own inverse. A reply may show a new API token, which the database alone must not give away."""
    pad = hashlib.shake_256(secret).digest(len(content))
    return (int.from_bytes(content) ^ int.from_bytes(pad)).to_bytes(len(content))
