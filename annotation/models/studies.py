import secrets
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator, RegexValidator
from django.db import models
from django.db.models.signals import pre_delete
from django.dispatch import receiver

from annotation.models import validators, wording
from annotation.models.asking import HasQuestions, Questionnaire
from annotation.models.validators import between
from annotation.questions.definitions import check_together
from annotation.questions.measures import QuestionRole
from annotation.questions.practice import check_practice, with_practice
from annotation.questions.tasks import Task
from attacks.errors import InputError, WrongState
from attacks.models import Job, Run
from attacks.models.shared import HasTextForm


def new_token() -> str:
    return secrets.token_hex(16)


def new_seed() -> int:
    return secrets.randbelow(1_000_000)


def recommended_counts() -> dict[str, int]:
    return {"lineup": 16, "label": 6, "similarity": 12}


def whole_minutes(seconds: float) -> int:
    return max(1, round(seconds / 60))


class State(models.TextChoices):
    DRAFT = "draft"
    OPEN = "open"
    PAUSED = "paused"  # admits nobody new
    CLOSED = "closed"  # takes no answers, for good
    DELETED = "deleted"  # out of sight while a job clears its rows


class Entry(models.TextChoices):
    LINK = "link", "Anyone with the link"
    INVITATION = "invitation", "Single-use invitations"
    PANEL = "panel", "A panel such as Prolific or SONA"


def _limit_field(*title: str, highest: int, **options: Any) -> "models.PositiveIntegerField[int | None, int | None]":
    return models.PositiveIntegerField(*title, null=True, blank=True, validators=between(1, highest), **options)


def _exit_field(title: str) -> "models.CharField[str, str]":
    return models.CharField(title, max_length=1000, blank=True, validators=[validators.validate_exit])


class StudyManager(models.Manager["Study"]):
    def get_queryset(self) -> models.QuerySet["Study"]:
        return super().get_queryset().exclude(state=State.DELETED)


class Study(HasQuestions, HasTextForm, models.Model):
    """The defaults are the "Recommended" template. After launch, only `ALWAYS_EDITABLE` may change."""

    DESIGN = (
        *("per_volunteer", "answers_per_item", "texts_per_method", "volunteer_limit", "max_words", "other_percent"),
        *("every_variant", "highlight", "seed", "practice", "instructed_checks", "identical_pairs", "failures_allowed"),
        "overlap_percent",
    )
    QUESTIONS = ("questions", "task_instructions", "scale", "own_questions")  # kept in its `Question` rows
    OPENING = ("title", "consent", "instructions")
    WORDING = ("language", *OPENING, "class_names", "check_sentence", "own_practice", *QUESTIONS)
    EXITS = ("exit_completed", "exit_declined", "exit_failed", "exit_full")
    ALWAYS_EDITABLE = ("name", "lease_minutes", "panel_parameter", *EXITS)
    # What a further wave may choose. It takes the rest from the wave before.
    BY_WAVE = (
        "texts_per_method",
        "answers_per_item",
        "volunteer_limit",
        "overlap_percent",
        "annotators",
        "entry",
        *ALWAYS_EDITABLE,
    )
    SETTINGS = (*DESIGN, *WORDING, "entry", "annotators", *ALWAYS_EDITABLE)  # names stay out of the archive

    name = models.CharField(max_length=200, help_text="For you; volunteers never see it.")
    runs = models.ManyToManyField(Run, related_name="studies", blank=True, help_text="Of no effect after launch.")
    deleted_runs = models.JSONField(default=list, blank=True, help_text="Names of those that a draft has lost.")
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    token = models.CharField(max_length=32, unique=True, default=new_token, editable=False)
    simulation = models.JSONField(null=True, blank=True, help_text="The true effects, if the volunteers are simulated.")
    launch_job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    launched_at = models.DateTimeField(null=True, blank=True)
    closed_at = models.DateTimeField(null=True, blank=True)
    link_replaced_at = models.DateTimeField(null=True, blank=True)

    series = models.PositiveIntegerField(
        null=True, blank=True, db_index=True, help_text="In a further wave, the id of the first, which it may outlive."
    )
    wave = models.PositiveSmallIntegerField(default=1)
    follow_up = models.PositiveSmallIntegerField(
        default=0, help_text="How often its series had been closed before. Waves with the same number are pooled."
    )
    new_texts = models.BooleanField(
        "only texts that no earlier wave showed",
        default=False,
        help_text="Then earlier volunteers may return. Otherwise new people judge the same texts, as far as they go.",
    )

    per_volunteer = models.JSONField(
        default=recommended_counts,
        validators=[validators.validate_counts],
        error_messages={"blank": validators.NO_TASK},
        help_text="Task -> answers asked of each.",
    )
    answers_per_item = models.PositiveSmallIntegerField(
        default=3, validators=between(1, 100), help_text="How many people judge each variant in a task."
    )
    texts_per_method = _limit_field(highest=1_000_000, default=60, help_text="At most, in a task. Empty for all.")
    volunteer_limit = _limit_field("volunteers", highest=100_000, help_text="At most. Fewer texts are used if need be.")
    max_words = _limit_field("longest text", highest=100_000, default=150, help_text="In words. Empty for no limit.")
    other_percent = models.PositiveSmallIntegerField(
        "share for other successes",
        default=25,
        validators=between(0, 100),
        help_text="Percent of texts kept for sources that not every method flipped, which the validated rate needs.",
    )
    every_variant = models.BooleanField(
        "every volunteer rates every variant",
        default=False,
        help_text="The paper's design, and the only one in which a volunteer meets a source more than once.",
    )
    highlight = models.BooleanField(
        "highlight the changes when rating similarity",
        default=True,
        help_text="Without this, people miss a few swaps in a long text, and the rating measures detection.",
    )
    seed = models.PositiveIntegerField(
        default=new_seed, validators=between(0, 2**31 - 1), help_text="The same runs and seed give the same texts."
    )
    practice = models.BooleanField("start each task with practice", default=True)
    instructed_checks = models.PositiveSmallIntegerField(
        default=2, validators=between(0, 10), help_text="Questions that say which answer to give."
    )
    identical_pairs = models.PositiveSmallIntegerField(
        default=1, validators=between(0, 10), help_text="Hidden among the similarity ratings; 4 or 5 passes."
    )
    failures_allowed = models.PositiveSmallIntegerField(
        "failed checks allowed",
        default=0,
        validators=between(0, 20),
        help_text="Anyone who fails more is excluded, and their places are offered again.",
    )
    lease_minutes = models.PositiveSmallIntegerField(
        "minutes before places lapse",
        default=30,
        validators=between(1, 10_080),
        help_text="After this long without an answer, a volunteer's other places are offered again.",
    )

    annotators = models.JSONField(
        default=list,
        blank=True,
        validators=[validators.validate_annotators],
        help_text="The names of two to five people, which make the study an expert panel.",
    )
    overlap_percent = models.PositiveSmallIntegerField(
        "overlap",
        default=0,
        validators=between(0, 100),
        help_text="Percent of an expert panel's texts that every annotator judges. The rest get the answers per item.",
    )

    entry = models.CharField("who may enter", max_length=10, choices=Entry, default=Entry.LINK)
    panel_parameter = models.CharField(
        max_length=40,
        default="PROLIFIC_PID",
        validators=[RegexValidator(r"\A[A-Za-z0-9_-]+\Z", "Use letters, digits, hyphens and underscores.")],
        help_text="The part of the link that carries the panel's id for a person.",
    )
    exit_completed = _exit_field("exit when completed")
    exit_declined = _exit_field("exit without consent")
    exit_failed = _exit_field("exit after failed checks")
    exit_full = _exit_field("exit when full")

    # Set at launch.
    planned_volunteers = models.PositiveIntegerField(default=0)
    planned_answers = models.PositiveIntegerField(default=0, help_text="The number of places.")
    planned_seconds = models.PositiveIntegerField(default=0, help_text="For one volunteer.")
    labels = models.JSONField(default=list, blank=True, help_text="The label task's classes, in the order offered.")
    lowercased = models.BooleanField(default=False, help_text="Every text is shown in lower case.")
    respaced = models.BooleanField(default=False, help_text="Every text is shown with standard spacing.")

    language = models.CharField(
        max_length=10,
        choices=wording.StudyLanguage,
        default=wording.StudyLanguage.ENGLISH,
        help_text="Of the volunteers' pages. Default wording is translated for you; write your own in this language.",
    )
    check_sentence = models.CharField(
        "the reading check's sentence",
        max_length=500,
        blank=True,
        validators=[validators.validate_check_sentence],
        help_text="With {answer} for the answer to give. Empty for ours.",
    )
    own_practice = models.JSONField(default=list, blank=True, help_text="Replaces a question's ready-made practice.")
    title = models.CharField(max_length=200, default=wording.default_title, help_text="What volunteers see.")
    class_names = models.JSONField(
        default=wording.default_class_names,
        blank=True,
        validators=[validators.validate_class_names],
        help_text="Label -> what people see.",
    )
    instructions = models.TextField(
        default=wording.default_instructions, blank=True, validators=[MaxLengthValidator(validators.LONGEST_WORDING)]
    )
    consent = models.TextField(
        default=wording.default_consent,
        validators=[MaxLengthValidator(validators.LONGEST_WORDING)],
        help_text="Add who you are, how to reach you, and whatever your ethics board requires.",
    )

    objects = StudyManager()
    with_deleted = models.Manager["Study"]()

    class Meta:
        ordering = ("-id",)
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if self.annotators and isinstance(self.annotators, list):
            self._clean_expert_panel()
        if validators.are_counts(self.per_volunteer):
            if not self.annotators and max(self.per_volunteer.values(), default=0) > validators.MOST_PER_TASK:
                raise ValidationError({"per_volunteer": validators.WRONG_COUNT})
            try:
                check_together(self.question_list, self.per_volunteer)
                check_practice(self.own_practice, self.question_list)
            except InputError as error:
                raise ValidationError({error.field or "own_questions": str(error)}) from None
            if self.every_variant and not self.rates_meaning:
                raise ValidationError({"every_variant": "This needs the similarity task."})
        if self.entry == Entry.PANEL and not self.exit_completed:
            raise ValidationError({"exit_completed": "A panel needs this to credit its members."})

    def _clean_expert_panel(self) -> None:
        too_many = isinstance(self.answers_per_item, int) and self.answers_per_item > len(self.annotators)
        no_checks = "An expert panel has no checks, since its annotators can correct their answers."
        rules = {
            "answers_per_item": (too_many, "This cannot be more than there are annotators."),
            "entry": (self.entry != Entry.INVITATION and not self.simulated, "Annotators come by invitation."),
            "every_variant": (self.every_variant, "For an expert panel, set the overlap to 100 instead."),
            "instructed_checks": (self.instructed_checks, no_checks),
            "identical_pairs": (self.identical_pairs, no_checks),
        }
        if errors := {name: message for name, (broken, message) in rules.items() if broken}:
            raise ValidationError(errors)

    @property
    def simulated(self) -> bool:
        return self.simulation is not None

    @property
    def launched(self) -> bool:
        return self.launched_at is not None

    @property
    def launching(self) -> bool:
        return self.state == State.DRAFT and self.launch_job is not None and self.launch_job.unfinished

    @property
    def frozen(self) -> bool:
        return self.launched or self.launching

    @property
    def series_key(self) -> int:
        return self.series or self.pk

    @property
    def in_its_series(self) -> models.Q:
        return models.Q(pk=self.series_key) | models.Q(series=self.series_key)

    @property
    def waves(self) -> models.QuerySet["Study"]:
        """The launched studies of its series, in order."""
        return Study.objects.filter(self.in_its_series, launched_at__isnull=False).order_by("wave")

    @property
    def pooled_waves(self) -> models.QuerySet["Study"]:
        return self.waves.filter(follow_up=self.follow_up)

    @property
    def next_follow_up(self) -> int:
        return self.follow_up + (self.state == State.CLOSED)

    @property
    def wave_title(self) -> str:
        return f"Wave {self.wave}, a follow-up" if self.follow_up else f"Wave {self.wave}"

    @property
    def has_lost_runs(self) -> bool:
        return self.launched and self.runs.count() < self.methods.count()

    @property
    def rates_meaning(self) -> bool:
        return self.questionnaire.with_role(QuestionRole.MEANING) is not None

    @property
    def questionnaire(self) -> Questionnaire:
        if self.launched_at:
            return _frozen_questionnaire(self.pk, self.token, self.launched_at)
        return self.questionnaire_for(self.labels if self.planned_volunteers else None)

    @property
    def tasks(self) -> list[Task]:
        return self.questionnaire.tasks

    @property
    def minutes(self) -> int:
        return whole_minutes(self.planned_seconds)

    def require_launched(self) -> None:
        if not self.launched:
            raise WrongState("This study has not been launched.")

    def questionnaire_for(self, labels: list[str] | None) -> Questionnaire:
        classes = labels and [self.class_names.get(label, label) for label in labels]
        questions = [with_practice(question, self.own_practice) for question in self.question_list]
        return Questionnaire.of(questions, self.per_volunteer, classes)

    def may_repeat_sources(self, task: Task) -> bool:
        return (self.every_variant or bool(self.annotators)) and task.with_role(QuestionRole.MEANING) is not None

    def highlights(self, task: Task) -> bool:
        return self.highlight and task.may_highlight


@receiver(pre_delete, sender=Run)
def _tell_drafts(instance: Run, **_: Any) -> None:
    """Runs know nothing of studies, and go by several doors."""
    for study in instance.studies.filter(state=State.DRAFT):
        Study.objects.filter(pk=study.pk).update(deleted_runs=[*study.deleted_runs, instance.name])


@lru_cache(maxsize=256)
def _frozen_questionnaire(pk: int, token: str, launched_at: datetime) -> Questionnaire:
    """Kept, so that an answer costs no query for it. A restored backup may reuse an id, but not all three."""
    study = Study.with_deleted.get(pk=pk)
    return study.questionnaire_for(study.labels)
