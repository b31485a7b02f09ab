"""The shape of a report. It is ready for JSON as it is; None always means "not enough data" or "does not apply"."""

from collections.abc import Iterator
from typing import Any, TypedDict

from annotation.questions.measures import Measure, QuestionRole
from attacks.formats.figures import Interval


class MethodResult(Interval):
    n: int
    raters: int
    sources: int
    distribution: list[int] | None  # ratings at each point of the scale, from the lowest
    similar: Interval | None  # the share of ratings of meaning in the scale's top quarter
    d_prime: Interval | None
    p_chance: float | None  # for pairs: against guessing, Holm-corrected over the methods


class Comparison(TypedDict):
    a: str
    b: str
    difference: float | None  # a - b
    low: float | None
    high: float | None
    p: float | None  # Holm-corrected; withheld while a study is open
    p_uncorrected: float | None
    clear: bool
    verdict: str


class TaskResult(TypedDict):
    """Methods are described and compared on the sources that all of them flipped; `compared` counts those answers."""

    measure: dict[str, Any]  # what was asked and how its figure is worded: the fields of a `Measure`
    scale: list[float]
    answers: int
    compared: int
    pooled: bool  # too few sources were shared, so all answers are compared
    apart: list[str]  # methods with too few successes to share sources, described on all their texts
    raters: int
    sources: int
    methods: dict[str, MethodResult]
    comparisons: list[Comparison]
    against_originals: list[Comparison]
    alpha: float | None


class AttackCounts(TypedDict):
    """What one method did to the victim, counting only texts short enough for the study."""

    victim: str
    successful: int
    attempted: int | None  # unknown for an import that held only successes
    shared: int  # successes on sources that every method flipped


class Validated(TypedDict):
    success_rate: Interval
    validity: Interval
    validated_rate: Interval
    uses_labels: bool
    represented: float  # the share of the successes that lies in strata with any rating


class Findings(TypedDict):
    tasks: dict[str, TaskResult]  # by the key of a measure; a question's first has the question's key
    validated: dict[str, Validated]


class Counts(TypedDict):
    answers: int
    raters: int
    sources: int
    excluded_answers: int
    excluded_raters: int


class Report(Findings):
    study: str
    simulated: bool
    provisional: bool
    warnings: list[str]
    counts: Counts
    attacks: dict[str, AttackCounts]
    with_excluded: Findings | None  # the same figures had nobody been excluded; None if nobody was


def measured(findings: Findings) -> Iterator[tuple[Measure, TaskResult]]:
    return ((Measure(**result["measure"]), result) for result in findings["tasks"].values())


def measure_with(findings: Findings, role: QuestionRole) -> Measure | None:
    return next((measure for measure, _ in measured(findings) if measure.role == role), None)
