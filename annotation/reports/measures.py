"""What each task measures, and how its figures are put into words."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from annotation.questions import TASKS
from annotation.reports.schema import Comparison, Interval
from annotation.stats.estimates import Scale

NOT_ENOUGH = "not enough data"


@dataclass(frozen=True)
class Measure:
    title: str  # of the task
    name: str  # of its figure
    question: str
    explanation: str
    higher: str  # "greedy ... than cv"
    tally: str  # "2 of 3 ..."
    unit: str = "percentage points"
    is_share: bool = True
    chance: float | None = None
    originals: str = "Originals"

    def show(self, value: float | None) -> str:
        if value is None:
            return NOT_ENOUGH
        return f"{value:.1%}" if self.is_share else _with_minus(f"{value:z.2f}")

    def show_gap(self, value: float | None, sign: str = "+") -> str:
        if value is None:
            return NOT_ENOUGH
        return _with_minus(f"{100 * value:{sign}z.1f}" if self.is_share else f"{value:{sign}z.2f}")

    def show_range(self, interval: Interval) -> str:
        if interval["low"] is None:
            return NOT_ENOUGH
        return f"{self.show(interval['low'])} to {self.show(interval['high'])}"

    def show_interval(self, interval: Interval) -> str:
        mean = self.show(interval["mean"])
        return mean if interval["low"] is None else f"{mean} ({self.show_range(interval)})"

    def show_difference(self, comparison: Comparison) -> str:
        gap, low, high = (self.show_gap(comparison[key]) for key in ("difference", "low", "high"))
        return gap if comparison["low"] is None else f"{gap} ({low} to {high})"


def _with_minus(number: str) -> str:
    return number.replace("-", "−")


def show_p(p: float | None) -> str:
    if p is None:
        return "–"
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


_WORDED = {
    "similarity": Measure(
        title="Similarity",
        name="Mean similarity",
        question="Does the changed text still mean the same?",
        explanation="Volunteers read an original beside its changed version and rated how alike they are. "
        "Higher is better for the attack.",
        higher="was rated more similar",
        tally="mean rating",
        unit="points",
        is_share=False,
    ),
    "lineup": Measure(
        title="Line-up",
        name="Detection ratio",
        question="Do people notice that a text was changed?",
        explanation="Volunteers read single texts, some changed and some not, and said which seemed modified. "
        "People also suspect untouched texts: those are false alarms. The nearer an attack comes to the "
        "false-alarm rate (the dashed line), the better it hides.",
        higher="was detected more often",
        tally="said modified",
        originals="False alarms",
    ),
    "pair": Measure(
        title="Pair detection",
        name="Pair accuracy",
        question="Can people pick the changed text from a pair?",
        explanation="Volunteers saw an original and its changed version, and picked the one that seemed modified. "
        "Guessing scores 50% (the dashed line), so the nearer an attack comes to that, the better it hides.",
        higher="was picked out more often",
        tally="picked it out",
        chance=0.5,
    ),
    "label": Measure(
        title="Label",
        name="Label kept",
        question="Do people still give the text its true label?",
        explanation="Volunteers read one text and chose its class. If they too change their answer, the attack "
        "changed the meaning and the model was not fooled. The originals show how often people are right anyway.",
        higher="kept its label more often",
        tally="chose the true label",
    ),
}
# For their way of showing numbers.
POINTS, PERCENT = _WORDED["similarity"], _WORDED["lineup"]


def measure_of(name: str) -> Measure:
    """A task without wording here is reported in its own words, as a mean on its own scale."""
    if name in _WORDED:
        return _WORDED[name]
    task = TASKS[name]
    return replace(
        POINTS if task.is_rating else PERCENT,
        title=task.short_title,
        name=f"{task.short_title} score",
        question=str(task.question),
        explanation=task.summary,
        higher="scored higher",
        tally="scored",
        originals="Originals",
    )


def task_scale(name: str) -> Scale:
    return Scale(*TASKS[name].scale)


def in_report_order(tasks: Collection[str]) -> list[str]:
    return [name for name in dict.fromkeys([*_WORDED, *TASKS]) if name in tasks]
