"""Making and changing a draft's questions, one to a page."""

from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.text import normalize_newlines, slugify

from advstudy.dashboard.access import researcher
from advstudy.dashboard.forms import errors_into
from advstudy.dashboard.studies.actions import button
from annotation.design.shares import Share
from annotation.models import Study
from annotation.models.validators import MOST_PER_ANNOTATOR
from annotation.questions import KINDS
from annotation.questions.base import QuestionSpec, Shows, SurveyTime
from annotation.questions.definitions import FIELDS, LONGEST, RESERVED_KEYS, define, definition_of
from annotation.questions.measures import QuestionRole
from annotation.questions.ready_made import READY_MADE
from annotation.questions.tasks import Task
from annotation.services.studies import put_question, remove_question

BLANK = "-"  # stands for a point without a label
PLACES = {
    Shows.ONE: "About one text, without saying if it was changed",
    Shows.BOTH: "About the original and its variant, on random sides",
    SurveyTime.BEFORE: "Once, before the texts",
    SurveyTime.AFTER: "Once, after the texts",
}
ROLES = {
    QuestionRole.NONE: "None",
    QuestionRole.MEANING: "Meaning: this rating of a pair decides validity",
    QuestionRole.LABEL: "Label: a choice among the data’s classes",
    QuestionRole.DETECTION: "Detection: “untouched” or “modified”, or which side was modified",
}


class QuestionForm(forms.Form):
    wording = forms.CharField(label="Question", max_length=LONGEST["wording"])
    kind = forms.ChoiceField(
        choices=[(name, kind.description) for name, kind in KINDS.items()], initial="rating", widget=forms.RadioSelect
    )
    options = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 5}),
        help_text=f"One to a line, a rating’s from the lowest. For a point without a label, write {BLANK}.",
    )
    place = forms.ChoiceField(label="Asked", choices=list(PLACES.items()), initial=Shows.ONE, widget=forms.RadioSelect)
    page = forms.ChoiceField()  # of the study's other questions
    count = forms.IntegerField(
        label="Texts for each volunteer",
        initial=6,
        required=False,
        min_value=0,
        max_value=MOST_PER_ANNOTATOR,
        help_text="If it has a page of its own.",
    )
    instructions = forms.CharField(required=False, widget=forms.Textarea({"rows": 3}))
    title = forms.CharField(label="Name in reports", required=False, help_text="Without one, they quote the question.")
    key = forms.CharField(required=False, help_text="Its name in exports. Without one, it is made from the question.")
    role = forms.ChoiceField(choices=list(ROLES.items()), initial=QuestionRole.NONE)

    def __init__(self, data: Any, study: Study, question: QuestionSpec | None) -> None:
        super().__init__(data)
        self._study, self._question = study, question
        others = [other for other in study.question_list if other.leads_a_task and other != question]
        in_use = [o for o in others if study.per_volunteer.get(o.key) or (question and question.page == o.key)]
        self.fields["page"] = forms.ChoiceField(
            required=False,
            choices=[("", "Its own"), *((other.key, f"With {other.name}") for other in in_use)],
            help_text="On a shared page, one reading gives several answers.",
        )
        if question:
            self.initial = definition_of(question) | {
                "options": "\n".join(option or BLANK for option in question.options),
                "place": question.when if question.shows is Shows.NONE else question.shows,
                "count": study.per_volunteer.get(question.key, 0),
            }
            for name in ("key", "kind", "place") if question.key in READY_MADE else ("key",):
                self.fields[name].disabled = True

    def clean_options(self) -> list[str]:
        return ["" if line.strip() == BLANK else line for line in self.cleaned_data["options"].splitlines()]

    def clean_key(self) -> str:
        key = self.cleaned_data["key"]
        if key and not self._question and self._study.question(key):
            raise forms.ValidationError("Another question has this key.")
        return key

    def save(self) -> None:
        data = self.cleaned_data
        data["instructions"], data["key"] = normalize_newlines(data["instructions"]), data["key"] or self._free_key()
        if data["place"] in list(SurveyTime):
            data |= {"shows": Shows.NONE, "when": data["place"], "page": ""}
        else:
            data["shows"] = data["place"]
        definition = {name: data[name] for name in FIELDS if name in data}
        leads = define(definition, code=0).leads_a_task  # also names the field that is at fault
        put_question(self._study, definition, count=data["count"] if leads else None)

    def _free_key(self) -> str:
        words = slugify(self.cleaned_data["title"] or self.cleaned_data["wording"]).split("-")[:4]
        stem = "_".join(words)[:30].lstrip("0123456789_") or "question"
        keys = (f"{stem}_{number}" if number > 1 else stem for number in range(1, 100))
        return next(key for key in keys if key not in RESERVED_KEYS and not self._study.question(key))


def listed_questions(study: Study, shares: dict[Task, Share]) -> list[dict[str, Any]]:
    """Those that the study asks, in order, and then a draft's others. A draft that cannot be filled has no `shares`."""
    texts = {task: share.texts for task, share in shares.items()}
    texts = texts or {task: f"Up to {study.per_volunteer[task.name]}" for task in study.tasks}
    places, surveys = {}, study.questionnaire.surveys
    for task in sorted([*texts, *surveys.values()], key=lambda task: task != surveys.get(SurveyTime.BEFORE)):
        for question in task.questions:
            if task.shows is Shows.NONE:
                places[question.key] = PLACES[question.when]
            elif question != task.questions[0]:
                places[question.key] = f"On one page with {task.questions[0].name}"
            else:
                places[question.key] = f"{texts[task]} for each volunteer"
    if not study.launched:
        places |= {question.key: "Not asked" for question in study.question_list if question.key not in places}
    return [{"question": study.question(key), "place": place} for key, place in places.items()]


@researcher
def edit(request: HttpRequest, pk: int, key: str = "") -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    question = study.question(key)
    if key and not question:
        raise Http404
    form = QuestionForm(request.POST or None, study, question)
    if form.is_valid():
        with errors_into(form):
            form.save()
            return redirect("dashboard:study", pk)
    context = {"study": study, "form": form, "question": question, "removable": question and key not in READY_MADE}
    return render(request, "dashboard/studies/question.html", context)


@button
def remove(request: HttpRequest, study: Study, key: str) -> None:
    remove_question(study, key)
