"""One volunteer's record. It never shows who they are."""

from statistics import median

from django.db.models import Avg, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from advstudy.dashboard.access import reader
from annotation.models import Answer, Kind, Study, Volunteer
from annotation.models.answers import counting
from annotation.questions import TASK_BY_CODE


@reader
def record(request: HttpRequest, pk: int) -> HttpResponse:
    volunteer = get_object_or_404(Volunteer.objects.select_related("study"), pk=pk, study__in=Study.objects.all())
    others = Answer.objects.filter(counting(), item=OuterRef("item"), task=OuterRef("task"))
    others_mean = others.exclude(volunteer=volunteer).values("item").annotate(mean=Avg("value")).values("mean")
    answers = volunteer.answers.select_related("method").annotate(others=Subquery(others_mean)).order_by("position")
    rows = [(answer, *answer_in_words(volunteer.study, answer), _others(answer, answer.others)) for answer in answers]
    seconds = [answer.active_ms / 1000 for answer in answers]
    context = {
        "study": volunteer.study,
        "volunteer": volunteer,
        "rows": rows,
        "data_answers": sum(answer.kind == Kind.DATA for answer in answers),
        "minutes": sum(seconds) / 60,
        "median_seconds": median(seconds) if seconds else None,
    }
    return render(request, "dashboard/results/volunteer.html", context)


def answer_in_words(study: Study, answer: Answer) -> tuple[str, str, str]:
    """Gives the task's title, the option chosen, and the seconds taken."""
    task = TASK_BY_CODE[answer.task]
    option = study.options(task)[answer.choice - 1]
    if answer.kind != Kind.DATA:
        option += " (passed)" if answer.value else " (failed)"
    elif task.is_rating:
        option = f"{answer.value}: {option}"
    elif not task.has_false_alarms:
        option += " (right)" if answer.value else " (wrong)"
    return task.measure.title, option, f"{answer.active_ms / 1000:.1f}"


def _others(answer: Answer, mean: float | None) -> str:
    task = TASK_BY_CODE[answer.task]
    if mean is None:
        return "–"
    return f"{mean:.1f} {task.measure.tally}" if task.is_rating else f"{mean:.0%} {task.measure.tally}"
