"""What launching a draft would come to, or why it cannot be launched."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice

from annotation.design.appearance import common_form
from annotation.design.earlier_waves import EarlierWaves
from annotation.design.expert_layout import lay_out_for_experts
from annotation.design.layout import StudyLayout, lay_out
from annotation.design.sampling import Sampler, Version
from annotation.design.successes import StudiedAttack, SuccessfulExample, read_attacks
from annotation.models import Kind, Method, Study
from annotation.models.studies import whole_minutes
from annotation.questions.base import QuestionSpec, Shows
from annotation.questions.measures import Measure, QuestionRole
from annotation.questions.practice import check_practice
from annotation.questions.tasks import Task
from annotation.stats.planner import (
    CHOICES,
    LEAST_SHARED_SOURCES,
    RATINGS,
    Components,
    StudySize,
    detectable_difference,
)
from annotation.stats.scales import FIVE_POINTS
from attacks.engine.classes import in_words, is_unnamed
from attacks.errors import InputError
from attacks.formats.uniform import TextForm
from attacks.models import Run
from attacks.services.comparability import differences

MOST_CLASSES = 30
SECONDS_FOR_INSTRUCTIONS = 12
SECONDS_FOR_PRACTICE = 12


@dataclass
class QuestionPlan:
    task: Task
    question: QuestionSpec
    variants: int
    compared: int  # sources shown in every method's variant
    answers: int
    per_volunteer: float
    detectable: float | None  # the smallest difference between two methods that is found four times in five

    @property
    def measure(self) -> Measure | None:
        return next(iter(self.question.measures), None)


@dataclass
class Plan:
    study: Study
    attacks: list[StudiedAttack]
    layout: StudyLayout
    checks: list[tuple[Kind, Task, int]]  # each with its source
    labels: list[str]
    form: TextForm
    notes: list[str]

    @property
    def methods(self) -> list[Method]:
        return [attack.method for attack in self.attacks]

    @property
    def volunteers(self) -> int:
        return self.layout.volunteers

    @property
    def shared_sources(self) -> int:
        """The number of sources on which all methods are compared, in the task that has most."""
        return max(part.compared for part in self.questions)

    @cached_property
    def questions(self) -> list[QuestionPlan]:
        return [self._question_plan(task, question) for task in self.layout.quotas for question in task.questions]

    @cached_property
    def seconds(self) -> int:
        """How long one volunteer is expected to take."""
        answering = sum(
            quota * task.seconds(self.success(version).words)
            for task, quotas in self.layout.quotas.items()
            for version, quota in quotas.items()
        )
        checking = sum(
            task.seconds(self.success(Version(source, None, False)).words) for _, task, source in self.checks
        )
        practice = sum(len(task.practice) for task in self.layout.quotas) if self.study.practice else 0
        preparing = len(self.layout.quotas) * SECONDS_FOR_INSTRUCTIONS + practice * SECONDS_FOR_PRACTICE
        surveys = sum(survey.seconds(0) for survey in self.study.questionnaire.surveys.values())
        return round(answering / self.volunteers + checking + preparing + surveys)

    @property
    def minutes(self) -> int:
        return whole_minutes(self.seconds)

    @property
    def comparisons(self) -> int:
        return len(self.attacks) * (len(self.attacks) - 1) // 2

    def success(self, version: Version) -> SuccessfulExample:
        """Where a text comes from. An original is taken from the first run that flipped it."""
        attacks = self.attacks if version.method is None else [self.attacks[version.method]]
        return next(attack.successes[version.source] for attack in attacks if version.source in attack.successes)

    def _question_plan(self, task: Task, question: QuestionSpec) -> QuestionPlan:
        quotas = self.layout.quotas[task]
        variants = [version for version in quotas if version.method is not None]
        shared = [version for version in variants if version.shared]
        ample = sum(not attack.scarce for attack in self.attacks)
        answers = sum(quotas[version] for version in shared) / ample
        methods_by_source = Counter(version.source for version in shared)
        size = StudySize(self.volunteers, list(methods_by_source.values()).count(ample), answers)
        detectable = self._detectable(question.measures[0], size) if question.measures and ample > 1 else None
        per_volunteer = quotas.total() / self.volunteers
        return QuestionPlan(task, question, len(variants), size.sources, quotas.total(), per_volunteer, detectable)

    def _detectable(self, measure: Measure, size: StudySize) -> float | None:
        gap = detectable_difference(components_of(measure), size, comparisons=self.comparisons)
        return gap if gap and gap <= measure.scale.width else None


def components_of(measure: Measure) -> Components:
    """Ratings are taken to vary over the same share of their scale, however many points it has."""
    stretch = (measure.scale.width / FIVE_POINTS.width) ** 2
    return Components(*(part * stretch for part in RATINGS)) if measure.is_rating else CHOICES


def plan_study(study: Study, runs: list[Run] | None = None) -> Plan:
    """Raises InputError for a design that cannot be filled. A study that is not saved yet needs its `runs` given."""
    runs = sorted(study.runs.select_related("dataset") if runs is None else runs, key=lambda run: run.pk)
    attacks, earlier = read_attacks(study, runs), EarlierWaves(study)
    earlier.name_methods(attacks)
    labels = sorted({label for attack in attacks for label in attack.classes.values()})
    form = common_form(runs, attacks) | earlier.text_form
    notes = [f"The run “{name}” was deleted, so this draft has lost that method." for name in study.deleted_runs]
    notes += _notes_on_runs(runs, form) + earlier.notes(form)
    if not study.questionnaire.with_role(QuestionRole.LABEL):
        labels = []
    elif obstacle := _obstacle_to_labels(study, attacks, labels):
        labels = []
        if not study.questionnaire_for(labels).tasks:
            raise InputError(f"The label task cannot run: {obstacle}")
        notes.append(f"The label task is left out: {obstacle}")
    else:
        renamed = filter(None, dict.fromkeys(in_words(attack.classes) for attack in attacks))
        notes += [f"The label task names the classes as {names}." for names in renamed]
    earlier.check_labels(labels)
    counts = {task: study.per_volunteer[task.name] for task in study.questionnaire_for(labels).tasks}
    notes += _notes_on_questions(study, list(counts))
    check_practice(study.own_practice, [*study.question_list, *(task.questions[0] for task in counts)])

    # From the first task, or someone who clicks through that and leaves would meet no check.
    checkable = [task for task in counts if task.instructed]
    checks = [(Kind.INSTRUCTED, task) for task in islice(cycle(checkable), study.instructed_checks)]
    checks += [
        (Kind.IDENTICAL, task) for task in counts if task.with_role(QuestionRole.MEANING)
    ] * study.identical_pairs
    sampler = Sampler(earlier.on_offer(attacks), checks=len(checks), seed=study.seed, first=earlier.shared_sources())
    layout = (lay_out_for_experts if study.annotators else lay_out)(study, counts, sampler)
    sourced = [(kind, task, source) for (kind, task), source in zip(checks, sampler.for_checks, strict=True)]
    notes += _notes_on_size(study, counts, layout)
    plan = Plan(study, attacks, layout, sourced, labels, form, notes)
    notes += _notes_on_short_methods(attacks, layout)
    mixed = [
        part
        for part in plan.questions
        if part.measure and not all(version.shared for version in layout.quotas[part.task])
    ]
    if plan.comparisons and (few := [p.question.name for p in mixed if p.compared < LEAST_SHARED_SOURCES]):
        notes.append(
            f"{', '.join(few)}: fewer than {LEAST_SHARED_SOURCES} sources are shown in every method’s variant, so "
            "the results will compare methods on all their texts, which is not quite like for like."
        )
    return plan


def _obstacle_to_labels(study: Study, attacks: list[StudiedAttack], labels: list[str]) -> str:
    known: dict[int, str] = {}
    for attack in attacks:
        for source, success in attack.successes.items():
            if success.label not in labels:
                return f"the true class of some texts of “{attack.method}” is not known."
            if known.setdefault(source, success.label) != success.label:
                return f"the runs call one text both “{known[source]}” and “{success.label}”."
    if not 2 <= len(labels) <= MOST_CLASSES:
        return f"it needs 2 to {MOST_CLASSES} classes, and these texts have {len(labels)}."
    if unnamed := [label for label in labels if is_unnamed(label) and label not in study.class_names]:
        return f"volunteers cannot know what the class “{unnamed[0]}” means. Give the classes names in the wording."
    return ""


def _notes_on_runs(runs: list[Run], form: TextForm) -> list[str]:
    notes = differences(runs)
    if form.looks:
        notes.append(f"All texts will be shown {' and '.join(form.looks)}, or one tool’s output would stand out.")
    return notes


def _notes_on_questions(study: Study, tasks: list[Task]) -> list[str]:
    notes, on_a_page = [], {*(task.name for task in tasks), *(q.key for task in tasks for q in task.questions)}
    for question in study.question_list:
        wanted = question.page or not question.preset.meant
        if (
            wanted
            and question.shows is not Shows.NONE
            and question.key not in on_a_page
            and question.role is not QuestionRole.LABEL
        ):
            notes.append(f"{question.name} is not asked, since its page has no count.")
    for first in (task.questions[0] for task in tasks if study.practice):
        if first.preset.practice and not first.practice:
            notes.append(f"{first.name} has no practice, since the ready-made one is for another question.")
    if study.instructed_checks and not any(task.instructed for task in tasks):
        notes.append("There are no instructed checks, since they need a rating or a single choice.")
    return notes


def _notes_on_short_methods(attacks: list[StudiedAttack], layout: StudyLayout) -> list[str]:
    by_task = [Counter(version.method for version in quotas) for quotas in layout.quotas.values()]
    texts = [max(tally[method] for tally in by_task) for method in range(len(attacks))]
    apart = " It is judged on its own sources, with a wide interval, and the gaps above are for the other methods."
    return [
        f"“{attack.method}” has few successes, so it gets {count:,} of {max(texts):,} texts.{apart * attack.scarce}"
        for attack, count in zip(attacks, texts, strict=True)
        if count < max(texts) or attack.scarce
    ]


def _notes_on_size(study: Study, counts: dict[Task, int], layout: StudyLayout) -> list[str]:
    asked, given = sum(counts.values()), layout.places / layout.volunteers
    if study.every_variant or study.annotators or given > 0.9 * asked:
        return []
    return [
        f"With only {layout.texts_per_method} texts per method, each volunteer gets about {given:.0f} to judge "
        f"and not {asked}, so that nobody meets a source twice."
    ]
