"""The rows of a study's exports. Their keys, in this order, are the files' columns and the API's fields."""

from datetime import datetime
from typing import Any, Literal, NotRequired, TypedDict

from annotation.models import Ending
from annotation.questions.ready_made import STANDARD
from attacks.engine.metrics.placement import EDIT_FIGURES, EditMetrics
from attacks.engine.text.edits import Edit

Stratum = Literal["shared", "other"]


class AnswerRow(TypedDict):
    """It counts if its `kind` is data and it is not `excluded`. `label`, `original` and `text` come with `texts`.

    `value` is a rating's point; in a line-up, 1 for "modified"; for pairs and labels, 1 if right; for checks and
    practice, 1 if passed. Where the value is not the figure that is analysed, `shares` holds the figures.
    `shared_share` is the share of the method's successes that lies in the `shared` stratum. For a choice,
    `options` gives the words of each key of `shares`. `provisional` is true while the study is not closed.
    """

    id: int
    study: int
    rater: str
    source: int | None
    method: str | None
    task: str
    value: int
    kind: str
    stratum: Stratum | None
    excluded: bool
    simulated: bool
    item: int
    choice: int
    position: int
    surplus: bool
    active_ms: int
    answered_at: datetime
    scale_low: float | None
    scale_high: float | None
    shares: dict[str, float] | None
    response: Any
    shared_share: float | None
    options: dict[str, str] | None
    provisional: bool
    label: NotRequired[str]
    original: NotRequired[str]
    text: NotRequired[str]


class PooledAnswerRow(AnswerRow):
    """Pooled waves are one study, so `study` is the first one's id."""

    wave: int


class WeightRow(TypedDict):
    """One figure that a counted answer gives. Within a task and method, each column of weights sums to 1.

    The sum of `value` times `weight` is the method's figure. A column `weight_against_METHOD` does the same for the
    comparison with each other method, and `validity_weight` for the factors of validity.
    """

    task: str
    method: str
    rater: str
    source: int
    stratum: Stratum
    value: float
    simulated: bool
    weight: float
    validity_weight: float | None


class ResponseRow(TypedDict):
    """An answer to a survey question, or free text about an item. `response` is always text."""

    id: int
    study: int
    rater: str
    question: str
    response: str
    value: int | None
    item: int | None
    source: int | None
    method: str | None
    excluded: bool
    simulated: bool
    answered_at: datetime


class _ItemIdentity(TypedDict):
    id: int
    source: int
    method: str
    stratum: Stratum
    label: str


ITEM_FIGURES = {name: EditMetrics.__annotations__[name] for name in EDIT_FIGURES}
_TALLIES = {f"{key}_{part}": kind for key in STANDARD for part, kind in [("answers", int), ("mean", float | None)]}
_ItemFigures = TypedDict("_ItemFigures", ITEM_FIGURES | _TALLIES)  # type: ignore[misc]


class ItemRow(_ItemIdentity, _ItemFigures):
    """A variant or an original as volunteers saw it. Excluded volunteers do not count in its figures.

    Every other measure adds its own `KEY_answers` and `KEY_mean`, a marking question `KEY_words`, and a metric
    `metric_NAME`.
    """

    simulated: bool
    original: str
    text: str
    edits: list[Edit]


class ValidatedRow(TypedDict):
    """A variant that people found valid, in columns that `import_examples` reads."""

    original: str
    adversarial: str
    method: str
    victim: str
    label: str
    source: int
    similarity_answers: int
    similarity_mean: float
    label_answers: int
    label_mean: float | None
    simulated: bool


class PaymentRow(TypedDict):
    """The outcome follows the panels' rules, so someone may be owed payment although their answers are excluded."""

    panel_id: str
    rater: str
    outcome: Ending
    failed_instructed_checks: int
    started_at: datetime
    last_seen_at: datetime
    answers: int
    active_minutes: float
