"""How many answers each text gets in each task, and how many volunteers that takes."""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, cycle, islice, zip_longest

from annotation.design.sampling import Row, Sampler, Version
from annotation.models import Study
from annotation.models.validators import MOST_PER_TASK
from annotation.questions import LABEL, SIMILARITY, Task
from attacks.errors import InputError

MOST_PLACES = 3_000_000

Quotas = dict[Task, Counter[Version]]


@dataclass
class Layout:
    quotas: Quotas
    volunteers: int
    texts_per_method: int

    @property
    def places(self) -> int:
        return sum(quotas.total() for quotas in self.quotas.values())

    @property
    def versions(self) -> list[Version]:
        return list(dict.fromkeys(chain.from_iterable(self.quotas.values())))


def lay_out(study: Study, counts: dict[Task, int], sampler: Sampler) -> Layout:
    """`counts` says how many answers each volunteer should give in each task."""
    only_shared = study.every_variant or not study.other_percent
    available = sampler.most_shared_rows if only_shared else sampler.most_rows
    if not available:
        which = "every method" if only_shared else f"“{sampler.scarcest}”"
        raise InputError(f"No source that {which} flipped is left, once each check has taken one.")
    size = min(available, study.texts_per_method or available)
    if size * sampler.methods * study.answers_per_item > MOST_PLACES:
        raise InputError(f"A task can ask for up to {MOST_PLACES:,} answers. Use fewer texts.", "texts_per_method")
    if study.every_variant:
        return _within_limit(study, _every_variant(study, counts, sampler, size))
    layout = _within_limit(study, _each_source_once(study, counts, sampler, size, available))
    sources = len({version.source for version in layout.versions})
    if sum(counts.values()) > sources:
        scarcest = f" (“{sampler.scarcest}” has the fewest successes, {sampler.scarcest.successful:,})"
        raise InputError(
            f"Each volunteer is to judge {sum(counts.values())} texts, all from different sources, but the study has "
            f"only {sources}{scarcest if sampler.methods > 1 else ''}. Ask less of each volunteer, allow more or "
            "longer texts, or attack again on more texts or with more words allowed to change."
        )
    return layout


def _each_source_once(study: Study, counts: dict[Task, int], sampler: Sampler, size: int, available: int) -> Layout:
    # Rows that one volunteer gets through. The fastest task uses all the rows, and the others what they can reach.
    pace = {
        task: Fraction(count, study.answers_per_item * (sampler.methods + task.originals_per_row(sampler.methods)))
        for task, count in counts.items()
    }
    if study.volunteer_limit:
        size = max(1, min(size, math.floor(study.volunteer_limit * max(pace.values()))))
    volunteers = math.ceil(max(size / max(pace.values()), 1 / min(pace.values())))
    reach = {task: min(size, math.floor(volunteers * pace[task])) for task in counts}

    def arranged(rows: int, reach: dict[Task, int]) -> Layout:
        sampled = sampler.rows(rows, other_percent=study.other_percent)
        return _arrange(sampled, reach, study.answers_per_item, volunteers)

    layout = arranged(size, reach)
    if layout.volunteers > volunteers:
        # A source that serves several tasks needs too many people. Give the tasks sources of their own where there
        # are any to spare, or else shorten a task, whichever leaves each volunteer the most to do.
        at_front = max([0, *(rows for task, rows in reach.items() if _starts_at_front(task))])
        spread = min(available, at_front + sum(rows for task, rows in reach.items() if not _starts_at_front(task)))
        unlabelled = max(1, spread - reach.get(LABEL, 0))
        shortened = {task: n if _starts_at_front(task) else min(n, unlabelled) for task, n in reach.items()}
        options = [layout, arranged(spread, reach), arranged(spread, shortened)]
        layout = max(options, key=lambda option: option.places / option.volunteers)
    return layout


def _within_limit(study: Study, layout: Layout) -> Layout:
    if study.volunteer_limit and layout.volunteers > study.volunteer_limit:
        raise InputError(
            f"This design takes at least {layout.volunteers:,} volunteers, because one source is judged that often "
            "and nobody may judge it twice. Allow more volunteers, or ask for fewer answers per item.",
            "volunteer_limit",
        )
    return layout


def _starts_at_front(task: Task) -> bool:
    """Validity multiplies an item's similarity by its labels, so those two must overlap. The rest start at the back."""
    return task in (SIMILARITY, LABEL)


def _arrange(rows: list[Row], reach: dict[Task, int], answers: int, volunteers: int) -> Layout:
    quotas: Quotas = {task: Counter() for task in reach}
    meetings: Counter[int] = Counter()
    from_the_back = cycle(reversed(rows))
    for task, count in reach.items():
        for number, row in enumerate(islice(rows if _starts_at_front(task) else from_the_back, count)):
            for version in _versions(task, row, number):
                quotas[task][version] += answers
                meetings[version.source] += answers
    return Layout(quotas, max(volunteers, *meetings.values()), max(reach.values()))


def _versions(task: Task, row: Row, rotation: int) -> list[Version]:
    """The row's variants, alternating with the originals that the task shows beside them."""
    originals = [row[(rotation + turn) % len(row)].original for turn in range(task.originals_per_row(len(row)))]
    return [version for pair in zip_longest(row, originals) for version in pair if version]


def _every_variant(study: Study, counts: dict[Task, int], sampler: Sampler, size: int) -> Layout:
    """Everyone rates the same variants. In other tasks they meet the same sources, each in a version by rotation."""
    if size * sampler.methods > MOST_PER_TASK:
        raise InputError(
            f"Each volunteer would rate {size * sampler.methods:,} variants, and {MOST_PER_TASK} is the most.",
            "texts_per_method",
        )
    blind = {task: count for task, count in counts.items() if task is not SIMILARITY}
    if sum(blind.values()) > sampler.most_shared_rows:
        raise InputError(
            f"Each volunteer is to judge {sum(blind.values())} texts from different sources before the ratings, but "
            f"only {sampler.most_shared_rows} that every method flipped are left. Ask less, or attack more texts first."
        )
    volunteers = study.answers_per_item
    rows = sampler.rows(min(sampler.most_shared_rows, size + sum(blind.values())), other_percent=0)
    quotas: Quotas = {task: Counter() for task in counts}
    quotas[SIMILARITY].update({version: volunteers for row in rows[:size] for version in row})
    for task, count in blind.items():
        for number in range(count):
            versions = _versions(task, rows.pop(), number)
            turns = range(number * volunteers, (number + 1) * volunteers)
            quotas[task].update(versions[turn % len(versions)] for turn in turns)
    return Layout(quotas, volunteers, size)
