"""The paper's baseline, from Tsai et al. (2019): left to right, keeping each swap that helps."""

from typing import Any

from attacks.engine.search.nearness import Nearness
from attacks.engine.search.scorer import Scorer
from attacks.engine.search.walk import walk


def greedy(scorer: Scorer, **nearness: Any) -> None:
    for choices in Nearness(**nearness).attempts(scorer):
        if walk(scorer, choices.values()):
            return
