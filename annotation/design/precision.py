"""What a layout's answers can be expected to show, by the rules that the analysis will follow."""

from collections import Counter
from dataclasses import dataclass
from itertools import combinations

from annotation.design.layout import StudyLayout
from annotation.design.sampling import Version
from annotation.design.shares import texts_each
from annotation.design.successes import StudiedAttack
from annotation.questions.base import QuestionSpec
from annotation.questions.measures import Measure, QuestionRole
from annotation.questions.tasks import Task
from annotation.stats import planner
from annotation.stats.planner import Components, StudySize
from annotation.stats.scales import FIVE_POINTS

AnswersBySource = dict[int, int]


@dataclass
class QuestionPlan:
    task: Task
    question: QuestionSpec
    variants: int
    answers: int
    per_volunteer: float
    compared: StudySize  # for the two methods that share least
    pooled: bool  # those two share too few sources, and will be compared on all their texts
    detectable: float | None = None  # the smallest difference between two methods that is found four times in five

    @property
    def texts_each(self) -> str:
        return texts_each(self.per_volunteer)

    @property
    def measure(self) -> Measure | None:
        return next(iter(self.question.measures), None)


def question_plans(layout: StudyLayout, attacks: list[StudiedAttack], *, comparisons: int) -> list[QuestionPlan]:
    ample = [method for method, attack in enumerate(attacks) if not attack.scarce]
    plans = []
    for task, quotas in layout.quotas.items():
        variants = sum(version.method is not None for version in quotas)
        size, pooled = _least_shared(quotas, ample, layout.volunteers)
        for question in task.questions:
            part = QuestionPlan(
                task, question, variants, quotas.total(), quotas.total() / layout.volunteers, size, pooled
            )
            if part.measure and len(ample) > 1:
                gap = planner.detectable_difference(components_of(part.measure), size, comparisons=comparisons)
                part.detectable = gap if gap and gap <= part.measure.scale.width else None
            plans.append(part)
    return plans


def validated_margin(layout: StudyLayout, attacks: list[StudiedAttack]) -> float | None:
    """Half the width of the widest interval for a validated rate. None if the study gives no such rate."""

    def size(role: QuestionRole, method: int | None) -> StudySize | None:
        tasks = (_by_method(quotas) for task, quotas in layout.quotas.items() if task.with_role(role))
        answers = next(tasks, {}).get(method)
        return StudySize(layout.volunteers, len(answers), sum(answers.values())) if answers else None

    margins, originals = [], size(QuestionRole.LABEL, None)
    for method, attack in enumerate(attacks):
        rated, attempted = size(QuestionRole.MEANING, method), attack.method.attempted
        if rated and min(rated) >= 2 and attempted and not attack.scarce:
            labelled = size(QuestionRole.LABEL, method)
            labels = (labelled, originals) if labelled and originals else None
            margins.append(planner.validated_margin(attack.method.successful, attempted, rated, labels))
    return max(margins, default=None)


def components_of(measure: Measure) -> Components:
    """Ratings are taken to vary over the same share of their scale, however many points it has."""
    stretch = (measure.scale.width / FIVE_POINTS.width) ** 2
    return Components(*(part * stretch for part in planner.RATINGS)) if measure.is_rating else planner.CHOICES


def _least_shared(quotas: Counter[Version], methods: list[int], volunteers: int) -> tuple[StudySize, bool]:
    by_method = _by_method(quotas)
    judged = [by_method.get(method, {}) for method in methods]
    a, b = min(combinations(judged, 2), key=lambda pair: len(pair[0].keys() & pair[1].keys()), default=judged * 2)
    sources = a.keys() & b.keys()
    all_shared = all(version.shared for version in quotas if version.method in methods)
    pooled = len(methods) > 1 and not all_shared and len(sources) < planner.LEAST_SHARED_SOURCES
    if all_shared or pooled:
        return StudySize(volunteers, min(len(a), len(b)), (sum(a.values()) + sum(b.values())) / 2), pooled
    return StudySize(volunteers, len(sources), sum(a[source] + b[source] for source in sources) / 2), pooled


def _by_method(quotas: Counter[Version]) -> dict[int | None, AnswersBySource]:
    by_method: dict[int | None, AnswersBySource] = {}
    for version, quota in quotas.items():
        by_method.setdefault(version.method, {})[version.source] = quota
    return by_method
