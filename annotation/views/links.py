"""Addresses to hand out."""

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from annotation.models import Entry, Study
from annotation.models.validators import SONA_CODE


def public_link(request: HttpRequest, path: str) -> str:
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def invitation_link(request: HttpRequest, token: str) -> str:
    return public_link(request, reverse("volunteer:invitation", args=[token]))


def entry_link(request: HttpRequest, study: Study) -> str:
    link = public_link(request, reverse("volunteer:study", args=[study.token]))
    if study.entry == Entry.PANEL and (placeholder := _id_placeholder(study)):
        return f"{link}?{study.panel_parameter}={placeholder}"
    return link


def _id_placeholder(study: Study) -> str:
    """What the panel replaces with a member's id. Other panels add the parameter to the link themselves."""
    if SONA_CODE.search(study.exit_completed):
        return "%SURVEY_CODE%"
    if study.panel_parameter == "PROLIFIC_PID" or "//app.prolific." in study.exit_completed:
        return "{{%PROLIFIC_PID%}}"
    return ""
