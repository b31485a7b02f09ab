"""The paper's experiments as recipes, and the figures that it published for them."""

import math
from typing import NamedTuple

from attacks.engine.options import Value
from attacks.engine.presets import PAPER_COSINE
from attacks.engine.recipes import Recipe


class Workload(NamedTuple):
    epochs: int
    black_box: int  # reviews
    white_box: int


FULL = Workload(epochs=5, black_box=200, white_box=500)
QUICK = Workload(epochs=2, black_box=20, white_box=50)


class Experiment(NamedTuple):
    recipe: Recipe
    published: float | None = None  # success rate
    published_cv: float | None = None

    @property
    def name(self) -> str:
        settings = (f"{name}={value}" for name, value in self.recipe.parameters.items())
        return "_".join([self.recipe.method, f"cap={self.recipe.max_rate}", *settings])


COSINES = [round(math.cos(math.radians(angle)), 4) for angle in range(10, 91, 10)]
LAMBDAS = (0, 1, 5, 10, 20, 30)
_FACTORS = (0, 0.1, 0.3, 0.5, 1.2, 1.5)  # the paper has no F = 0, at which the differential step does nothing


def _recipe(method: str, max_rate: float = 0.1, **parameters: Value) -> Recipe:
    return Recipe(method, "paper", max_rate=max_rate, parameters=parameters)


def _black_box(cap: float, ga: float, *de: float | None) -> dict[str, Experiment]:
    return {"GA": Experiment(_recipe("ga", cap, tries=1), ga)} | {
        f"DE, F = {factor}": Experiment(_recipe("de", cap, tries=1, F=factor), rate)
        for factor, rate in zip(_FACTORS, de, strict=True)
    }


def _ordered(method: str, weight: float) -> Recipe:
    return _recipe(method, 0.1, **{"min_cosine": PAPER_COSINE, "lambda": weight})


TABLE_1 = {
    0.1: _black_box(0.1, 0.585, None, 0.63, 0.625, 0.565, 0.55, 0.53),
    0.2: _black_box(0.2, 0.91, None, 0.96, 0.945, 0.945, 0.96, 0.975),
}

EUCLIDEAN = {
    "Greedy, Euclidean": Experiment(_recipe("greedy", metric="euclidean"), 0.658),
    "Global, Euclidean": Experiment(_recipe("global", metric="euclidean"), 0.758),
}
# Of this figure's points, the paper's text gives only these.
_PUBLISHED = {
    ("greedy", "combined", PAPER_COSINE): 0.658,
    ("global", "combined", PAPER_COSINE): 0.774,
    ("global", "combined", 0): 0.858,
}
FIGURE_2 = {
    f"{method.title()}, {metric}": [
        Experiment(_recipe(method, metric=metric, min_cosine=cosine), _PUBLISHED.get((method, metric, cosine)))
        for cosine in COSINES
    ]
    for method in ("greedy", "global")
    for metric in ("combined", "cosine")
}

_TABLE_4 = zip(LAMBDAS, (0.774, 0.776, 0.766, 0.768, 0.77, 0.762), (0.487, 0.589, 0.7, 0.73, 0.827, 0.886), strict=True)
TABLE_4 = {f"CV, λ = {weight}": Experiment(_ordered("cv", weight), rate, cv) for weight, rate, cv in _TABLE_4} | {
    f"Spread, λ = {weight}": Experiment(_ordered("spread", weight)) for weight in (0.3, 1)
}

EXPERIMENTS = [
    *(experiment for column in TABLE_1.values() for experiment in column.values()),
    *EUCLIDEAN.values(),
    *(experiment for line in FIGURE_2.values() for experiment in line),
    *TABLE_4.values(),
]
