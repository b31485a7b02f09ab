"""How many answers each text gets in each task, and how many volunteers that takes."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain, cycle, islice, zip_longest

from annotation.design.sampling import Sampler, VariantRow, Version
from annotation.models import Study
from annotation.models.validators import MOST_PER_TASK
from annotation.questions.measures import QuestionRole
from annotation.questions.tasks import Task
from attacks.errors import InputError

MOST_PLACES = 3_000_000
MOST_ANSWERS_WHEN_SHORT = 3  # for each item; further ones would add little

Counts = Mapping[Task, float]  # the most texts that an average list may hold
Quotas = dict[Task, Counter[Version]]


@dataclass
class StudyLayout:
    quotas: Quotas
    volunteers: int
    texts_per_method: int

    @property
    def places(self) -> int:
        return sum(quotas.total() for quotas in self.quotas.values())

    @property
    def versions(self) -> list[Version]:
        return list(dict.fromkeys(chain.from_iterable(self.quotas.values())))


def lay_out(study: Study, per_volunteer: Counts, sampler: Sampler) -> StudyLayout:
    only_shared = study.every_variant or not study.other_percent
    row_count = sampler.row_count(study.texts_per_method)
    # Rows that lack a method are used only where the study's size calls for them.
    most_rows = sampler.most_shared_rows if only_shared else max(row_count, sampler.most_whole_rows)
    if not most_rows:
        which = sampler.those_sharing if only_shared else f"“{sampler.scarcest}”"
        raise InputError(f"No source that {which} flipped is left, once each check has taken one.")
    row_count = min(row_count, most_rows)
    if row_count * sampler.methods * study.answers_per_item > MOST_PLACES:
        raise InputError(f"A task can ask for up to {MOST_PLACES:,} answers. Use fewer texts.", "texts_per_method")
    if study.every_variant:
        return _within_limit(study, _every_variant(study, per_volunteer, sampler, row_count))
    layout = _within_limit(study, _each_source_once(study, per_volunteer, sampler, row_count, most_rows))
    sources = len({version.source for version in layout.versions})
    # A study that is sized in minutes shortens its lists anyway, so a small pilot may have them half as long.
    if (asked := math.ceil(sum(per_volunteer.values()))) > sources * (2 if study.max_minutes else 1):
        scarcest = f" (“{sampler.scarcest}” has the fewest successes, {sampler.scarcest.successful:,})"
        raise InputError(
            f"Each volunteer is to judge {asked} texts, all from different sources, but the study has "
            f"only {sources}{scarcest if sampler.methods > 1 else ''}. Ask less of each volunteer, allow more or "
            "longer texts, or attack again on more texts or with more words allowed to change."
        )
    return layout


def _each_source_once(
    study: Study, per_volunteer: Counts, sampler: Sampler, row_count: int, most_rows: int
) -> StudyLayout:
    answers_per_100 = 100 * study.answers_per_item + study.overlap_percent

    def volunteers_for(task: Task, rows: int) -> int:
        texts = sum(count * (width + task.originals_per_row(width)) for width, count in sampler.widths(rows))
        return math.ceil(texts * answers_per_100 / (100 * per_volunteer[task]))

    def rows_for(task: Task, people: int) -> int:
        return bisect_right(range(1, row_count + 1), people, key=lambda rows: volunteers_for(task, rows))

    # The task in which one volunteer gets through most rows uses them all, and the others as many as they can fill.
    if study.volunteer_limit:
        row_count = max(1, *(rows_for(task, study.volunteer_limit) for task in per_volunteer))
    for_all_rows = min(volunteers_for(task, row_count) for task in per_volunteer)
    if study.overlap_percent and study.texts_per_method:
        # Where sources run short, more answers to each make up for the texts that are missing.
        shortage = study.texts_per_method / sampler.mean_texts(row_count)
        more = max(1, min(shortage, 100 * MOST_ANSWERS_WHEN_SHORT / answers_per_100))
        for_all_rows = max(for_all_rows, min(int(for_all_rows * more), study.volunteer_limit or MOST_PLACES))
    volunteers = max(for_all_rows, *(volunteers_for(task, 1) for task in per_volunteer))
    rows_by_task = {task: rows_for(task, volunteers) for task in per_volunteer}

    def arranged(count: int, rows_by_task: dict[Task, int]) -> StudyLayout:
        rows = sampler.rows(count, other_percent=study.other_percent)
        return _arrange(study, per_volunteer, _pages(sampler, rows, rows_by_task), volunteers)

    layout = arranged(row_count, rows_by_task)
    if layout.volunteers <= volunteers:
        return layout
    # A source that serves several tasks needs too many people. Give the tasks sources of their own where there are
    # any to spare, or else shorten a task, whichever leaves each volunteer the most to do.
    for_others = {task: rows for task, rows in rows_by_task.items() if not _gives_validity(task)}
    for_validity = max((rows for task, rows in rows_by_task.items() if task not in for_others), default=0)
    without_overlap = min(most_rows, for_validity + sum(for_others.values()))
    labelled = sum(rows for task, rows in rows_by_task.items() if task.with_role(QuestionRole.LABEL))
    unlabelled = max(1, without_overlap - labelled)
    shortened = rows_by_task | {task: min(rows, unlabelled) for task, rows in for_others.items()}
    options = [layout, arranged(without_overlap, rows_by_task), arranged(without_overlap, shortened)]
    return max(options, key=lambda option: option.places / option.volunteers)


def _gives_validity(task: Task) -> bool:
    """Validity multiplies an item's similarity by its labels, so both take the first rows. Others take the last."""
    return bool(task.with_role(QuestionRole.MEANING) or task.with_role(QuestionRole.LABEL))


def _within_limit(study: Study, layout: StudyLayout) -> StudyLayout:
    if study.volunteer_limit and layout.volunteers > study.volunteer_limit:
        raise InputError(
            f"This design takes at least {layout.volunteers:,} volunteers, because one source is judged that often "
            "and nobody may judge it twice. Allow more volunteers, or ask for fewer answers per item.",
            "volunteer_limit",
        )
    return layout


def _pages(sampler: Sampler, rows: list[VariantRow], rows_by_task: dict[Task, int]) -> dict[Task, list[list[Version]]]:
    """The texts that each task shows, row by row."""
    pages, from_the_back = {}, cycle(reversed(rows))
    for task, count in rows_by_task.items():
        backwards = not _gives_validity(task)
        taken = sampler.with_scarce_texts(islice(from_the_back if backwards else rows, count), backwards=backwards)
        pages[task] = [versions_shown(task, row, number) for number, row in enumerate(taken)]
    return pages


def _arrange(
    study: Study, per_volunteer: Counts, pages: dict[Task, list[list[Version]]], volunteers: int
) -> StudyLayout:
    quotas: Quotas = {task: Counter() for task in pages}
    answers_by_source: Counter[int] = Counter()

    def add(task: Task, row: list[Version], answers: int) -> None:
        for version in row:
            quotas[task][version] += answers
            answers_by_source[version.source] += answers

    for task, rows in pages.items():
        for row in rows:
            add(task, row, study.answers_per_item)
    volunteers = max(volunteers, *answers_by_source.values())

    # The overlap fills the room that is left in the lists, a row at a time so that methods stay even.
    rounds = max(1, MOST_ANSWERS_WHEN_SHORT - study.answers_per_item) if study.overlap_percent else 0
    for task, rows in pages.items():
        room = int(volunteers * per_volunteer[task]) - quotas[task].total()
        for row in rows * rounds:
            if len(row) > room:
                break
            if all(answers_by_source[s] + n <= volunteers for s, n in Counter(v.source for v in row).items()):
                add(task, row, 1)
                room -= len(row)
    volunteers = min(volunteers, answers_by_source.total())  # so that no list is empty
    return StudyLayout(quotas, volunteers, max(map(len, pages.values())))


def versions_shown(task: Task, row: VariantRow, rotation: int) -> list[Version]:
    """The row's variants, alternating with the originals that the task shows beside them."""
    originals = [row[(rotation + turn) % len(row)].original for turn in range(task.originals_per_row(len(row)))]
    return [version for pair in zip_longest(row, originals) for version in pair if version]


def _every_variant(study: Study, per_volunteer: Counts, sampler: Sampler, row_count: int) -> StudyLayout:
    """Everyone rates the same variants. In other tasks they meet the same sources, each in a version by rotation."""
    if row_count * sampler.methods > MOST_PER_TASK:
        raise InputError(
            f"Each volunteer would rate {row_count * sampler.methods:,} variants, and {MOST_PER_TASK} is the most.",
            "texts_per_method",
        )
    [rated] = filter(study.may_repeat_sources, per_volunteer)
    blind = {task: int(count) for task, count in per_volunteer.items() if task != rated}
    if sum(blind.values()) > sampler.most_shared_rows:
        raise InputError(
            f"Each volunteer is to judge {sum(blind.values())} texts from different sources before the ratings, but "
            f"only {sampler.most_shared_rows} that {sampler.those_sharing} flipped are left. "
            f"Lower the count for {' or '.join(task.short_title for task in blind)}, or attack more texts first."
        )
    volunteers = study.answers_per_item
    rows = sampler.rows(min(sampler.most_shared_rows, row_count + sum(blind.values())), other_percent=0)
    quotas: Quotas = {task: Counter() for task in per_volunteer}
    quotas[rated].update(
        {version: volunteers for row in sampler.with_scarce_texts(rows[:row_count]) for version in row}
    )
    # A scarce method's text joins the row of its own source, so that no blind source comes twice.
    by_source = {row[0].source: row for row in rows}
    for version in chain.from_iterable(sampler.scarce_texts):
        if (row := by_source.get(version.source)) is None:
            row = by_source[version.source] = rows[-1 - len(by_source) % len(rows)]
        row.append(version)
    for task, count in blind.items():
        for number in range(count):
            versions = versions_shown(task, rows.pop(), number)
            turns = range(number * volunteers, (number + 1) * volunteers)
            quotas[task].update(versions[turn % len(versions)] for turn in turns)
    return StudyLayout(quotas, volunteers, row_count)
