"""The metrics by name. Each is a function from an original and its variant to a number, imported when it is used."""

import math
from collections.abc import Callable
from typing import NamedTuple

from attacks.engine.needs import Need, transformers
from attacks.engine.options import LARGEST, Parameter
from attacks.engine.plugins import is_plugin, resolve
from attacks.engine.resources import HUB_MODELS
from attacks.errors import InputError


class Metric(NamedTuple):
    summary: str
    path: str  # "module:function"
    threshold: Parameter  # for its use as a constraint; the limits are those of the metric itself
    model: str = ""
    higher_is_closer: bool = True  # to the original
    needs: tuple[Need, ...] = ()


_HERE = "attacks.engine.metrics"
METRICS = {
    "edit-distance": Metric(
        "Characters inserted, deleted or replaced (Levenshtein).",
        "rapidfuzz.distance.Levenshtein:distance",
        Parameter(30, "Largest distance.", 0, LARGEST),
        higher_is_closer=False,
    ),
    "similarity": Metric(
        "The cosine of the two texts, by a sentence encoder.",
        f"{_HERE}.meaning:similarity",
        Parameter(0.9, "Smallest cosine of the whole texts.", -1, 1),
        HUB_MODELS["sentence-encoder"],
        needs=(transformers,),
    ),
    "bertscore": Metric(
        "BERTScore’s F1: how closely each token finds a match in the other text.",
        f"{_HERE}.meaning:bertscore",
        Parameter(0.95, "Smallest F1.", -1, 1),
        HUB_MODELS["masked-lm"],
        needs=(transformers,),
    ),
    "entailment": Metric(
        "The lower of the two probabilities that one text follows from the other.",
        f"{_HERE}.meaning:entailment",
        Parameter(0.5, "Smallest probability.", 0, 1),
        HUB_MODELS["entailment"],
        needs=(transformers,),
    ),
    "perplexity-ratio": Metric(
        "The variant’s perplexity over the original’s. Above 1, it has become less fluent.",
        f"{_HERE}.fluency:perplexity_ratio",
        Parameter(1.5, "Largest ratio.", 0, LARGEST),
        HUB_MODELS["language-model"],
        higher_is_closer=False,
        needs=(transformers,),
    ),
}
DEFAULT_METRICS = [name for name, metric in METRICS.items() if not metric.model]  # no download starts unasked
ANY_THRESHOLD = Parameter(0.0, "The metric’s threshold.", -math.inf, math.inf)


class LoadedMetric(NamedTuple):
    name: str
    function: Callable[[str, str], float | None]
    model: str
    higher_is_closer: bool

    def score(self, original: str, variant: str) -> float | None:
        """Of two texts as people read them. None if the metric has no finite value for this pair."""
        try:
            value = self.function(original, variant)
            return None if value is None or not math.isfinite(value) else float(value)
        except InputError:
            raise
        except Exception as error:  # a researcher's own function may raise anything
            raise InputError(f"The metric {self.name} failed: {type(error).__name__}: {error}", "metrics") from error


def load_metric(name: str) -> LoadedMetric:
    """One of `METRICS`, or "module:function", which may have the attributes `model` and `higher_is_closer`."""
    if metric := METRICS.get(name):
        return LoadedMetric(name, resolve(metric.path, "metrics"), metric.model, metric.higher_is_closer)
    if not is_plugin(name):
        raise InputError(f'"{name}" is not a metric. Choose from: {", ".join(METRICS)}.', "metrics")
    function = resolve(name, "metrics")
    if isinstance(function, type) or not callable(function):
        raise InputError(f"{name} should be a function of an original and its variant.", "metrics")
    model, higher_is_closer = getattr(function, "model", ""), getattr(function, "higher_is_closer", True)
    return LoadedMetric(name, function, str(model), bool(higher_is_closer))
