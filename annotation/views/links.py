"""Addresses to hand out."""

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from annotation.models import Entry, Study


def public_link(request: HttpRequest, path: str) -> str:
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def invitation_link(request: HttpRequest, token: str) -> str:
    return public_link(request, reverse("volunteer:invitation", args=[token]))


def entry_link(request: HttpRequest, study: Study) -> str:
    link = public_link(request, reverse("volunteer:study", args=[study.token]))
    if study.entry != Entry.PANEL:
        return link
    placeholder = "{{%PROLIFIC_PID%}}" if study.panel_parameter == "PROLIFIC_PID" else "%SURVEY_CODE%"
    return f"{link}?{study.panel_parameter}={placeholder}"
