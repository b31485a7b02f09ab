"""The study form. It only reshapes settings into fields and back; the model and the services judge them."""

from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.forms import BoundField
from django.utils.html import format_html
from django.utils.text import normalize_newlines

from advstudy.dashboard.studies.class_names import ClassNamesField
from advstudy.dashboard.studies.practice import PracticeField
from annotation.design.successes import classes_of
from annotation.models import Study
from annotation.models.validators import LONGEST_LABEL, LONGEST_WORDING, MOST_PER_ANNOTATOR, MOST_PER_TASK
from annotation.questions.measures import QuestionRole
from annotation.questions.ready_made import READY_MADE, STANDARD
from annotation.views.numbers import whole_number
from attacks.models import Run, Status

RUNS_OFFERED = 40
RESHAPED = ("per_volunteer", "class_names", "own_practice", "annotators", *Study.QUESTIONS)
NOT_FOR_EXPERTS = (
    *("max_minutes", "volunteer_limit", "every_variant", "instructed_checks", "identical_pairs", "failures_allowed"),
    *("entry", "lease_minutes", "panel_parameter", *Study.EXITS),
)
SECTIONS = {
    "size": ("max_minutes", "texts_per_method", "answers_per_item", "volunteer_limit"),
    "experts": ("annotators",),
    "sampling": ("overlap_percent", "max_words", "other_percent", "seed"),
    "switches": ("highlight", "fold", "practice", "every_variant"),
    "checks": ("instructed_checks", "identical_pairs", "failures_allowed"),
    "opening": ("language", *Study.OPENING),
    "own_checks": ("check_sentence", "own_practice"),
    "counts": tuple(f"count_{name}" for name in STANDARD),
    "task_wording": tuple(f"{part}_{name}" for name in STANDARD for part in ("question", "instructions")),
    "entry": ("entry", "lease_minutes"),
    "panel": ("panel_parameter", *Study.EXITS),
}


class LinesField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


class RunsField(forms.ModelMultipleChoiceField):
    def clean(self, value: Any) -> Any:
        return super().clean(list(filter(whole_number, value or [])))  # SQLite fails on a number too large for it

    def label_from_instance(self, run: Any) -> str:
        return format_html('<span>{} <span class="muted">{}</span></span>', run.name, run.conditions)


class StudyForm(forms.Form):
    def __init__(self, data: Any = None, *, study: Study, runs: list[Run]) -> None:
        super().__init__(data)
        # A page that was opened before launch is read whole, so that its changes are refused and not dropped.
        self.frozen, self._study = study.frozen and "consent" not in self.data, study
        self._counted = [question for question in study.question_list if question.leads_a_task]
        self._more_counts = [f"count_{question.key}" for question in self._counted if question.key not in STANDARD]
        self._points = [f"point_{point}" for point in range(1, len(study.scale) + 1)]
        self.asks_more = bool(study.per_volunteer.keys() - STANDARD)
        plain = Study.ALWAYS_EDITABLE if self.frozen else [name for name in Study.SETTINGS if name not in RESHAPED]
        radios: dict[str, Any] = dict.fromkeys(("entry", "language"), forms.RadioSelect)
        self.fields.update(forms.fields_for_model(Study, plain, widgets=radios))
        self.initial = {name: getattr(study, name) for name in plain}
        for field in self.fields.values():
            field.show_hidden_initial = False
        if not self.frozen:
            self._add_design_fields(study, runs)
            self._fit_to_annotators(study)

    def _fit_to_annotators(self, study: Study) -> None:
        """Only an expert panel has the fields for one, and it lacks those that would do nothing there."""
        if not study.annotators:
            return
        self.fields["annotators"] = annotators_field(study)
        for name in NOT_FOR_EXPERTS:
            self.fields.pop(name, None)
        if meaning := study.questionnaire.with_role(QuestionRole.MEANING):
            rated = study.questionnaire.task_of(meaning.code).name
            self.fields[f"count_{rated}"].help_text = "0 leaves it out. Otherwise the texts per method decide."

    def _add_design_fields(self, study: Study, runs: list[Run]) -> None:
        self.fields["consent"].widget.attrs["rows"] = 9
        self.fields["instructions"].widget.attrs["rows"] = 2
        self.fields["runs"] = runs_field([run.pk for run in runs])
        self.fields["difference"] = forms.FloatField(
            label="Smallest difference that matters", initial=0.25, required=False, min_value=0.01, max_value=4
        )
        for question in self._counted:
            summary = question.preset.summary if question.is_as_it_came else question.wording
            if others := [other.name for other in study.question_list if other.page == question.key]:
                summary += f" On the same page: {', '.join(others)}."
            self.fields[f"count_{question.key}"] = forms.IntegerField(
                label=question.name,
                help_text=summary,
                initial=study.per_volunteer.get(question.key, 0),
                required=False,
                min_value=0,
                max_value=MOST_PER_ANNOTATOR if study.annotators else MOST_PER_TASK,
            )
        for name in STANDARD:
            title = READY_MADE[name].title
            self.fields[f"question_{name}"] = forms.CharField(
                label=f"{title}: question", initial=study.questions[name], max_length=LONGEST_WORDING
            )
            self.fields[f"instructions_{name}"] = forms.CharField(
                label=f"{title}: instructions",
                initial=study.task_instructions[name],
                max_length=LONGEST_WORDING,
                required=False,
                widget=forms.Textarea({"rows": 4}),
            )
        for point, text in enumerate(study.scale, 1):
            self.fields[f"point_{point}"] = forms.CharField(
                label=f"Rating {point}", initial=text, max_length=LONGEST_LABEL, required=False
            )
        self.fields["own_practice"] = PracticeField(study.own_practice)
        self.fields["class_names"] = ClassNamesField(study.class_names, classes_of(runs))

    def sections(self) -> dict[str, list[BoundField]]:
        sections = SECTIONS | {"more_counts": tuple(self._more_counts), "points": tuple(self._points)}
        if self._study.annotators:  # it decides a panel's size, so it stands in the open
            sections |= {"experts": ("annotators", "overlap_percent"), "sampling": SECTIONS["sampling"][1:]}
        return {title: [self[name] for name in names if name in self.fields] for title, names in sections.items()}

    def typed(self) -> dict[str, Any]:
        """What outlasts a change of template: the name, and whatever else was changed outside the design."""
        design = {*Study.DESIGN, "runs", *(f"count_{question.key}" for question in self._counted)}
        sent = {name: normalize_newlines(self.data[name]) for name in (self.fields.keys() & self.data.keys()) - design}
        return {name: text for name, text in sent.items() if name == "name" or text != self[name].initial}

    def settings(self) -> dict[str, Any]:
        """The cleaned fields, as the settings that `create_study` and `update_study` take."""
        data = {n: normalize_newlines(v) if isinstance(v, str) else v for n, v in self.cleaned_data.items()}
        settings = {name: value for name, value in data.items() if name in Study.SETTINGS}
        if self.frozen:
            return settings
        if self._study.annotators:
            settings |= {name: getattr(self._study, name) for name in NOT_FOR_EXPERTS}
        return settings | {
            "own_questions": self._study.own_questions,
            "per_volunteer": {q.key: count for q in self._counted if (count := data[f"count_{q.key}"])},
            "questions": {name: data[f"question_{name}"] for name in STANDARD},
            "task_instructions": {name: data[f"instructions_{name}"] for name in STANDARD},
            "scale": [data[name] for name in self._points],
        }


def annotators_field(study: Study) -> LinesField:
    return LinesField(
        help_text="Two to five names, one to a line.", initial=study.annotators, widget=forms.Textarea({"rows": 5})
    )


def runs_field(chosen: list[int]) -> RunsField:
    field = RunsField(_runs_to_offer(chosen), initial=chosen, widget=forms.CheckboxSelectMultiple)
    field.error_messages["required"] = "Tick the runs whose examples people should judge."
    return field


def _runs_to_offer(chosen: list[int]) -> QuerySet[Run]:
    """The form offers the newest runs, and any that were picked from the list of runs."""
    finished = Run.objects.filter(status=Status.DONE)
    return finished.filter(Q(pk__in=finished.values("pk")[:RUNS_OFFERED]) | Q(pk__in=chosen)).select_related("dataset")
