"""The shape of a report. It is ready for JSON as it is; None always means "not enough data" or "does not apply"."""

from collections.abc import Iterator
from typing import Any, Literal, TypedDict

from annotation.questions.measures import Measure, QuestionRole
from attacks.formats.figures import Interval

HEADLINES = {
    key: Measure(key=key, title=name, name=name, question="", higher=higher)
    for key, name, higher in [
        ("validated_rate", "Validated rate", "had a higher validated rate"),
        ("validity", "Validity", "had a higher validity"),
    ]
}


class MethodResult(Interval):
    """A method on all its successes: its answers are weighted by their strata."""

    n: int
    raters: int
    sources: int
    represented: float  # the share of the successes that lies in strata with any answer
    distribution: list[int] | None  # ratings at each point of the scale, from the lowest
    distribution_shares: list[float] | None  # the same, weighted like the mean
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
    shared: bool  # it is taken on the sources that both flipped; if not, it is the gap between their own figures
    answers: int
    sources: int


class ValidatedComparison(Comparison):
    figure: str  # "validated_rate", or "validity" if either method has no success rate


class TaskResult(TypedDict):
    """Each method is described on all its successes, and each pair is compared on sources that both flipped."""

    measure: dict[str, Any]  # what was asked and how its figure is worded: the fields of a `Measure`
    scale: list[float]
    answers: int
    compared: int  # answers that enter a comparison between methods
    pooled: bool  # some pair shares too few sources, and is compared on all its answers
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
    too_long: int | None  # texts that it attacked and the length limit left out; unknown in a study from 0.1.0


class Validated(TypedDict):
    success_rate: Interval
    validity: Interval
    validated_rate: Interval
    uses_labels: bool
    label_kept: float | None  # the share of right labels, each weighted by how similar its variant was rated
    on_similar: bool  # false if too few variants rated similar had labels, so that `label_kept` counts them all
    originals_kept: float | None  # the share of right labels for originals, which is its baseline
    represented: float  # the share of the successes that lies in strata with any rating
    missing_because: str | None  # why there is no validated rate


class Findings(TypedDict):
    tasks: dict[str, TaskResult]  # by the key of a measure; a question's first has the question's key
    validated: dict[str, Validated]
    validated_comparisons: list[ValidatedComparison]


ScoreKind = Literal["metric", "imported", "judge"]


class ScoreMean(Interval):
    items: int


class ScoreSummary(TypedDict):
    """A metric's or a judge's mean for each method, over the study's items."""

    name: str
    kind: ScoreKind
    model: str
    model_labelled: bool
    higher_is_closer: bool | None  # to the original
    methods: dict[str, ScoreMean]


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
    max_words: int | None  # longer texts are in no figure
    metrics: list[ScoreSummary]  # automatic ones, which owe nothing to the answers
    with_excluded: Findings | None  # the same figures had nobody been excluded; None if nobody was


def measured(findings: Findings) -> Iterator[tuple[Measure, TaskResult]]:
    return ((Measure(**result["measure"]), result) for result in findings["tasks"].values())


def measure_with(findings: Findings, role: QuestionRole) -> Measure | None:
    return next((measure for measure, _ in measured(findings) if measure.role == role), None)


def all_comparisons(findings: Findings) -> Iterator[tuple[Measure, Comparison]]:
    yield from ((HEADLINES[comparison["figure"]], comparison) for comparison in findings["validated_comparisons"])
    for measure, result in measured(findings):
        yield from ((measure, comparison) for comparison in result["comparisons"] + result["against_originals"])
