"""The layout of an expert panel, whose size is its number of annotators.

They rate meaning last, and may then meet a source in several variants. Before that they meet each source once.
"""

from collections import Counter
from itertools import cycle, islice

from annotation.design.layout import Quotas, StudyLayout, versions_shown
from annotation.design.sampling import Sampler, VariantRow, Version
from annotation.models import Study
from annotation.models.validators import MOST_PER_ANNOTATOR
from annotation.questions.measures import QuestionRole
from annotation.questions.tasks import Task
from attacks.errors import InputError


def lay_out_for_experts(study: Study, per_annotator: dict[Task, int], sampler: Sampler) -> StudyLayout:
    once = {task: count for task, count in per_annotator.items() if not study.may_repeat_sources(task)}
    # Where sources run short the longest task gives way, so that a short one keeps its round of the versions.
    for _ in range(sum(once.values()) - sampler.most_shared_rows):
        once[max(once, key=once.__getitem__)] -= 1
    quotas: Quotas = {}
    unused = iter(sampler.rows(sum(once.values()), other_percent=0))
    # Validity needs labels for the variants that are rated, and those are the first rows.
    for task in sorted(once, key=lambda task: not task.with_role(QuestionRole.LABEL)):
        rows = list(islice(unused, once[task]))
        quotas[task] = _each_source_once(study, task, rows) if rows else Counter()
        if quotas[task].total() < len(study.annotators):
            raise InputError(
                f"{task.short_title} has too few texts to show every method equally often. Raise its count."
                if len(rows) == per_annotator[task]
                else f"{_few_sources(sampler)}, too few for {task.short_title}. Leave a task out, or attack more texts."
            )
    for task in per_annotator.keys() - once.keys():
        quotas[task] = _every_variant(study, task, sampler)

    by_method = Counter((task, version.method) for task in quotas for version in quotas[task])
    texts = max(count for (_, method), count in by_method.items() if method is not None)
    layout = StudyLayout({task: quotas[task] for task in per_annotator}, len(study.annotators), texts)
    if (each := layout.places // layout.volunteers) > MOST_PER_ANNOTATOR:
        raise InputError(
            f"Each annotator would judge {each:,} texts, and {MOST_PER_ANNOTATOR:,} is the most.", "texts_per_method"
        )
    return layout


def notes_on_blind_tasks(study: Study, per_annotator: dict[Task, int], sampler: Sampler) -> list[str]:
    once = {task: count for task, count in per_annotator.items() if not study.may_repeat_sources(task)}
    if (asked := sum(once.values())) <= sampler.most_shared_rows:
        return []
    tasks = " and ".join(task.short_title for task in once)
    return [f"{_few_sources(sampler)}, so each annotator gets at most that many texts in {tasks}, and not {asked:,}."]


def _few_sources(sampler: Sampler) -> str:
    count = sampler.most_shared_rows
    return f"Only {count:,} {'source was' if count == 1 else 'sources were'} flipped by {sampler.those_sharing}"


def _every_variant(study: Study, task: Task, sampler: Sampler) -> Counter[Version]:
    most = sampler.row_count(study.texts_per_method) if study.other_percent else sampler.most_shared_rows
    if not most:
        raise InputError(f"No source that {sampler.those_sharing} flipped is left.")
    rows = sampler.rows(min(most, study.texts_per_method or most), other_percent=study.other_percent)
    rows = sampler.with_scarce_texts(rows)
    common = len(rows) * study.overlap_percent // 100
    return Counter(
        {
            version: len(study.annotators) if number < common else study.answers_per_item
            for number, row in enumerate(rows)
            for version in row
        }
    )


def _each_source_once(study: Study, task: Task, rows: list[VariantRow]) -> Counter[Version]:
    """A source has a seat for each annotator, and gives them all one version or shares several out among them."""
    annotators, round_length = len(study.annotators), len(versions_shown(task, rows[0], 0))
    common = len(rows) * study.overlap_percent // 100 // round_length * round_length
    quotas: Counter[Version] = Counter()
    for part, answers in (rows[:common], annotators), (rows[common:], study.answers_per_item):
        seats = [row for row in part for _ in range(annotators // answers)]
        # Only whole rounds of the versions, so that no method has more answers than another.
        for row, turn in zip(seats[: len(seats) // round_length * round_length], cycle(range(round_length))):
            quotas[versions_shown(task, row, 0)[turn]] += answers
    return quotas
