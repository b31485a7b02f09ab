"""Signs of carelessness. They only inform the researcher: a run of fives can be honest, and so can a fast reader."""

from statistics import median

from annotation.models import Kind, Volunteer
from annotation.questions import TASK_BY_CODE

SPEEDING_SHARE = 0.2  # of the time expected, which is about 1,200 words a minute
FEWEST_TO_JUDGE_SPEED = 3
SAME_RATINGS = 6
SAME_CHOICES = 10  # with two options, a shorter run is common by chance


def raise_flags(volunteer: Volunteer) -> None:
    rows = list(volunteer.answers.filter(kind=Kind.DATA).values_list("task", "choice", "active_ms", "item__words"))
    shares = [ms / 1000 / TASK_BY_CODE[task].seconds(words) for task, _, ms, words in rows]
    choices: dict[int, list[int]] = {}
    for task, choice, _, _ in rows:
        choices.setdefault(task, []).append(choice)
    volunteer.speeding = len(shares) >= FEWEST_TO_JUDGE_SPEED and median(shares) < SPEEDING_SHARE
    volunteer.straight_lining = any(
        len(set(given)) == 1 and len(given) >= (SAME_RATINGS if TASK_BY_CODE[task].is_rating else SAME_CHOICES)
        for task, given in choices.items()
    )
    volunteer.save(update_fields=["speeding", "straight_lining"])
