"""The figures that questions give, and the words in which reports put them."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from annotation.stats.scales import SHARE, Level, Scale
from attacks.formats.figures import PERCENT, POINTS, Unit

MOST_POINTS = 11


class QuestionRole(StrEnum):
    """What a question's answers are evidence of. Designs and reports find a question by this, never by its key."""

    NONE = "none"
    MEANING = "meaning"
    LABEL = "label"
    DETECTION = "detection"


@dataclass(frozen=True, kw_only=True)
class Measure:
    """One figure that is estimated for each method. A question's first measure has the question's key."""

    key: str
    title: str  # of its question
    name: str  # of the figure
    question: str
    explanation: str = ""
    higher: str = "scored higher"  # "greedy ... than cv"
    tally: str = "on average"  # "2 of 3 ...", or "3.5 ..."
    originals: str = "Originals"
    low: float = SHARE.low
    high: float = SHARE.high
    level: Level = "nominal"  # of agreement
    role: QuestionRole = QuestionRole.NONE
    chance: float | None = None  # what guessing scores
    has_false_alarms: bool = False  # it asks if a text is modified, of originals too

    @property
    def scale(self) -> Scale:
        return Scale(self.low, self.high)

    @property
    def is_rating(self) -> bool:
        return self.scale != SHARE

    @property
    def unit(self) -> Unit:
        return POINTS if self.is_rating else PERCENT

    def show_briefly(self, mean: float) -> str:
        return f"{mean:.1f}" if self.is_rating else f"{mean:.0%}"

    @property
    def top(self) -> str:
        """The ratings that count as agreeing, such as "4 or 5"."""
        points = self.scale.agreeing_points
        return " or ".join(map(str, points)) if len(points) <= 2 else f"{points[0]} or more"


def uncapitalised(title: str) -> str:
    """For use within a sentence. Only the first letter changes, so a quoted question stays as it was asked."""
    return title[:1].lower() + title[1:]


class Ranking(NamedTuple):
    """An order in which to read a study's variants, by the mean value of their answers to a question."""

    tab: int  # its place among all questions' rankings
    key: str
    title: str
    explanation: str
    highest_first: bool
    ties: tuple[QuestionRole, bool] | None = None  # whose questions break ties, and whether their highest comes first
