from django.http import Http404
from django.shortcuts import get_object_or_404

from annotation.models import Study
from attacks.errors import WrongState


def launched_study(pk: int) -> Study:
    study = get_object_or_404(Study, pk=pk)
    try:
        study.require_launched()
    except WrongState:
        raise Http404 from None
    return study
