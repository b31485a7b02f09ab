"""All that differs from one task to another."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from annotation.stats.estimates import SHARE, Scale
from attacks.formats.figures import PERCENT, POINTS, Unit


def gettext_noop(text: str) -> str:
    """Marks a volunteer's string for `makemessages`. Whatever shows or stores it translates it."""
    return text


class TaskRole(Enum):
    """What a task's answers are evidence of. Designs and reports find a task by this, and never by its name."""

    MEANING = auto()
    LABEL = auto()
    DETECTION = auto()


class Practice(NamedTuple):
    original: str
    variant: str
    accepted: list[int]
    explanation: str


class Shown(NamedTuple):
    """What the server knows about a page, and the volunteer does not."""

    variant_first: bool
    true_class: int | None  # numbered like the options


class Measure(NamedTuple):
    """How reports put a task and its figure into words."""

    title: str  # of the task
    name: str  # of its figure
    question: str
    explanation: str
    asked: str  # "Each was asked to ..."; it may name the study's {lowest} and {highest} rating, and its {changes}
    higher: str  # "greedy ... than cv"
    tally: str  # "2 of 3 ..."
    originals: str = "Originals"


class Ranking(NamedTuple):
    """An order in which to read a study's variants, by their mean answer in a task."""

    tab: int  # its place among all tasks' rankings
    key: str
    title: str
    explanation: str
    highest_first: bool
    ties: tuple[TaskRole, bool] | None = None  # whose tasks break ties, and whether their highest mean comes first


class Task:
    """One kind of question. A volunteer picks one of its options, which are numbered from 1."""

    name: str
    code: int  # how the database names it, and the order of reports
    role: TaskRole | None = None
    scale: Scale = SHARE  # of its values, up to 5: a yes or no, or a rating
    chance: float | None = None  # what guessing scores

    # For volunteers.
    title: str
    question: str
    instructions: str
    choices: Sequence[str] = ()  # without any, the options are the study's classes or its rating scale
    practice: Sequence[Practice] = ()
    shows_both = False
    seconds_to_decide = 3.0
    seconds_per_word = 0.2

    # For the researcher.
    short_title: str
    summary: str
    measure: Measure
    rankings: Sequence[Ranking] = ()

    # A simulation's true means. They are arbitrary, and say nothing about any attack.
    simulated_range: tuple[float, float]  # from the first method to the last
    simulated_originals: float  # if it shows any

    @property
    def is_rating(self) -> bool:
        return self.scale != SHARE

    @property
    def unit(self) -> Unit:
        return POINTS if self.is_rating else PERCENT

    @property
    def has_false_alarms(self) -> bool:
        """Whether it asks if a text is modified, of originals too."""
        return self.role is TaskRole.DETECTION and not self.shows_both

    def score(self, choice: int, shown: Shown) -> int:
        """The value that is analysed."""
        raise NotImplementedError

    def originals_per_row(self, methods: int) -> int:
        """How many unchanged texts this task shows for one variant from each method."""
        return 0

    def seconds(self, words: float) -> float:
        return self.seconds_to_decide + self.seconds_per_word * words
