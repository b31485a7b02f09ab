from django.shortcuts import get_object_or_404

from annotation.models import Study


def launched_study(pk: int) -> Study:
    return get_object_or_404(Study.objects.exclude(launched_at=None), pk=pk)
