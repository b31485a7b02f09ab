"""The language of a volunteer's pages."""

from django.http import HttpRequest
from django.utils import translation

from annotation.models import Study


def speak(request: HttpRequest, study: Study) -> None:
    """The rest of the request is in the study's language. `volunteer_page` puts the server's own back."""
    request.LANGUAGE_CODE = study.language
    translation.activate(study.language)


def language_of(request: HttpRequest) -> str:
    """For error pages. Where the study is unknown or out of reach, its cookie or else the browser says."""
    return getattr(request, "LANGUAGE_CODE", None) or translation.get_language_from_request(request)
