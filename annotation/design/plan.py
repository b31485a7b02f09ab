"""What launching a draft would come to, or why it cannot be launched."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice

import numpy as np
from django.template.defaultfilters import pluralize
from django.utils.translation import gettext, override

from annotation.design.appearance import common_form
from annotation.design.attempts import Attempt, among
from annotation.design.earlier_waves import EarlierWaves
from annotation.design.expert_layout import lay_out_for_experts, notes_on_blind_tasks
from annotation.design.layout import Counts, StudyLayout
from annotation.design.precision import QuestionPlan, question_plans, validated_margin
from annotation.design.sampling import EVEN_ENOUGH, Sampler, Version
from annotation.design.shares import Share, share_of
from annotation.design.successes import StudiedAttack, all_sources, read_attacks, success_on
from annotation.design.timing import Timing
from annotation.models import Kind, Method, Study
from annotation.models.studies import whole_minutes
from annotation.models.wording import StudyLanguage
from annotation.questions.base import Shows
from annotation.questions.measures import QuestionRole
from annotation.questions.practice import check_practice
from annotation.questions.tasks import Task
from annotation.stats.planner import LEAST_SHARED_SOURCES
from attacks.engine.classes import in_words, is_unnamed
from attacks.errors import InputError
from attacks.formats.uniform import TextForm
from attacks.models import Run
from attacks.services.comparability import differences

MOST_CLASSES = 30
EXAMPLES_FOR_A_SKETCH = 10_000


@dataclass
class Plan:
    study: Study
    attacks: list[StudiedAttack]
    layout: StudyLayout
    checks: list[tuple[Kind, Task, int]]  # each with its source
    labels: list[str]
    form: TextForm
    max_words: int | None  # the researcher's limit, or the one that leaves out a few very long texts
    timing: Timing
    notes: list[str]

    @property
    def methods(self) -> list[Method]:
        return [attack.method for attack in self.attacks]

    @property
    def volunteers(self) -> int:
        return self.layout.volunteers

    @property
    def shared_sources(self) -> int:
        """The fewest sources on which two methods are compared, in the task that has most."""
        return max(part.compared.sources for part in self.questions)

    @cached_property
    def questions(self) -> list[QuestionPlan]:
        return question_plans(self.layout, self.attacks, comparisons=self.comparisons)

    @cached_property
    def shares(self) -> dict[Task, Share]:
        return {
            task: share_of(
                quotas.total(), self.volunteers, (n for text, n in quotas.items() if text.method is not None)
            )
            for task, quotas in self.layout.quotas.items()
        }

    @cached_property
    def validated_margin(self) -> float | None:
        return validated_margin(self.layout, self.attacks)

    @cached_property
    def seconds(self) -> int:
        """How long one volunteer is expected to take."""
        return round(self.timing.of_list(self.layout))

    @property
    def answers(self) -> int:
        """As the study's pages will count them: a page gives one for each of its questions."""
        return sum(part.answers for part in self.questions)

    @property
    def minutes(self) -> int:
        return whole_minutes(self.seconds)

    @property
    def comparisons(self) -> int:
        return len(self.attacks) * (len(self.attacks) - 1) // 2

    def success(self, version: Version) -> Attempt:
        return success_on(self.attacks, version.source, version.method)


def sketch_study(study: Study, runs: list[Run]) -> Plan:
    """For a form that plans anew at every change. Of a very large run it reads only the start, if that is ample."""
    large = [run for run in runs if run.size > EXAMPLES_FOR_A_SKETCH]
    if large and (wanted := study.texts_per_method):
        with suppress(InputError):
            plan = plan_study(study, runs, first=EXAMPLES_FOR_A_SKETCH)
            if all(method.successful > 2 * wanted for method in plan.methods if method.run in large):
                plan.notes.append(
                    f"This is from each run’s first {EXAMPLES_FOR_A_SKETCH:,} examples. Saving gives the exact plan."
                )
                return plan
    return plan_study(study, runs)


def plan_study(study: Study, runs: list[Run] | None = None, *, first: int | None = None) -> Plan:
    """Raises InputError for a design that cannot be filled. A study that is not saved yet needs its `runs` given."""
    runs = sorted(study.runs.select_related("dataset") if runs is None else runs, key=lambda run: run.pk)
    (attacks, max_words), earlier = read_attacks(study, runs, first), EarlierWaves(study)
    earlier.name_methods(attacks)
    labels = sorted({label for attack in attacks for label in attack.classes.values()})
    form = common_form(runs, attacks) | earlier.text_form
    notes = [f"The run “{name}” was deleted, so this draft has lost that method." for name in study.deleted_runs]
    notes += differences(runs, first=first) + _notes_on_form(form) + earlier.notes(form)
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
        notes += _notes_on_untranslated_classes(study, labels)
    earlier.check_labels(labels)
    counts = {task: study.per_volunteer[task.name] for task in study.questionnaire_for(labels).tasks}
    if any(study.may_repeat_sources(task) and task.with_role(QuestionRole.DETECTION) for task in counts):
        raise InputError("Raters meet a source again when rating meaning, so ask for detection on another page.")
    notes += _notes_on_questions(study, list(counts))
    check_practice(study.own_practice, [*study.question_list, *(task.questions[0] for task in counts)])

    # From the first task, or someone who clicks through that and leaves would meet no check.
    checkable = [task for task in counts if task.instructed]
    checks = [(Kind.INSTRUCTED, task) for task in islice(cycle(checkable), study.instructed_checks)]
    checks += [
        (Kind.IDENTICAL, task) for task in counts if task.with_role(QuestionRole.MEANING)
    ] * study.identical_pairs
    on_offer = earlier.on_offer(attacks)
    sampler = Sampler(on_offer, checks=len(checks), seed=study.seed, first=earlier.shared_sources())
    # With too few sources for the checks, the layout refuses.
    sourced = [(kind, task, source) for (kind, task), source in zip(checks, sampler.for_checks, strict=False)]
    timing = Timing(study, attacks, counts, [(task, source) for _, task, source in sourced])
    if study.annotators:
        layout = lay_out_for_experts(study, counts, sampler)
        notes += notes_on_blind_tasks(study, counts, sampler)
    else:
        fitted, layout = timing.fit(counts, sampler)
        notes += _notes_on_size(study, fitted, layout)
    plan = Plan(study, attacks, layout, sourced, labels, form, max_words, timing, notes)
    notes += _notes_on_length(plan) + _notes_on_short_methods(on_offer, layout)
    if few := [part.question.name for part in plan.questions if part.measure and part.pooled]:
        notes.append(
            f"{', '.join(few)}: two methods share fewer than {LEAST_SHARED_SOURCES} sources here, so the results "
            "will compare them on all their texts, which is not quite like for like."
        )
    return plan


def _obstacle_to_labels(study: Study, attacks: list[StudiedAttack], labels: list[str]) -> str:
    sources, places = all_sources(attacks), {label: place for place, label in enumerate(labels)}
    known = np.full(len(sources), -1)
    for attack in attacks:
        own, rows = attack.successes, among(sources, attack.successes.sources)
        given = np.array([places.get(name, -1) for name in own.classes])[own.labels]
        known[rows] = np.where(known[rows] < 0, given, known[rows])
        for source, success in own.where((given < 0) | (given != known[rows])).items():
            if success.label not in labels:
                return f"the true class of some texts of “{attack.method}” is not known."
            return f"the runs call one text both “{success_on(attacks, source, None).label}” and “{success.label}”."
    if not 2 <= len(labels) <= MOST_CLASSES:
        return f"it needs 2 to {MOST_CLASSES} classes, and these texts have {len(labels)}."
    if unnamed := [label for label in labels if is_unnamed(label) and label not in study.class_names]:
        return f"volunteers cannot know what the class “{unnamed[0]}” means. Give the classes names in the wording."
    return ""


def _notes_on_untranslated_classes(study: Study, labels: list[str]) -> list[str]:
    if study.language == StudyLanguage.ENGLISH or study.series:  # a wave cannot change its wording
        return []
    with override(study.language):
        left = ", ".join(f"“{label}”" for label in labels if label not in study.class_names and gettext(label) == label)
    return [f"These classes are shown untranslated: {left}. You can give them names in the wording."] if left else []


def _notes_on_form(form: TextForm) -> list[str]:
    looks = " and ".join(form.looks)
    return [f"All texts will be shown {looks}, or one tool’s output would stand out."] if looks else []


def _notes_on_questions(study: Study, tasks: list[Task]) -> list[str]:
    notes, on_a_page = [], {*(task.name for task in tasks), *(q.key for task in tasks for q in task.questions)}
    for question in study.question_list:
        wanted = question.page or not question.preset.meant
        if (
            wanted
            and question.shows is not Shows.NONE
            and question.key not in on_a_page
            and (question.role is not QuestionRole.LABEL or not study.per_volunteer.get(question.page or question.key))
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
    apart = " It is judged on its own sources, with a wide interval, and the gaps above are for the other methods."
    notes, most = [], layout.texts_per_method
    for method, attack in enumerate(attacks):
        texts, successes = max(tally[method] for tally in by_task), len(attack.successes)
        short = texts < EVEN_ENOUGH * most
        if short or attack.scarce:
            notes.append(
                f"“{attack.method}” has only {successes:,} success{pluralize(successes, 'es')} to draw on"
                + (f", so it gets {texts:,} text{pluralize(texts)} and not {most:,}." if short else ".")
                + (apart if attack.scarce else "")
            )
    return notes


def _notes_on_length(plan: Plan) -> list[str]:
    notes, study = [], plan.study
    if study.max_minutes and not study.has_fixed_raters and plan.minutes > study.max_minutes:
        notes.append(f"The shortest list of these texts takes {plan.minutes} minutes, and not {study.max_minutes}.")
    if study.max_words and (left_out := [method for method in plan.methods if method.long_successful]):
        lost = ", ".join(f"{method.long_successful:,} of “{method}”" for method in left_out)
        notes.append(f"The limit of {study.max_words:,} words leaves out successes: {lost}. No figure covers those.")
    return notes


def _notes_on_size(study: Study, counts: Counts, layout: StudyLayout) -> list[str]:
    asked, given = sum(counts.values()), layout.places / layout.volunteers
    if study.has_fixed_raters or given > 0.9 * asked:
        return []
    return [
        f"With only {layout.texts_per_method} texts per method, each volunteer gets about {given:.0f} to judge "
        f"and not {asked:.0f}, so that nobody meets a source twice."
    ]
