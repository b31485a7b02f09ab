"""The genetic algorithm of Alzantot et al. (2018), the paper's black-box baseline."""

import numpy as np

from attacks.engine.search.population import first_generation, mutate
from attacks.engine.search.scorer import Scorer
from attacks.engine.text.spans import Changes
from attacks.engine.victims.base import softmax
from attacks.engine.victims.goal import probability

TEMPERATURE = 0.3


def genetic(scorer: Scorer, *, population: int, generations: int, tries: int) -> None:
    if not (members := first_generation(scorer, population, tries)):
        return
    for _ in range(generations):
        margins = np.array([member.margin for member in members])
        chances = softmax((1 - probability(margins)) / TEMPERATURE)
        children = [members[margins.argmin()]]
        for first, second in scorer.rng.choice(population, (population - 1, 2), p=chances):
            child = mutate(scorer, _cross(members[first].changes, members[second].changes, scorer.rng), tries)
            if child and scorer.wins(child):
                return
            children.append(child or members[first])
        members = children


def _cross(first: Changes, second: Changes, rng: np.random.Generator) -> Changes:
    """Each word from either parent, at even odds."""
    positions = sorted(first.keys() | second.keys())
    donors = (first if heads else second for heads in rng.random(len(positions)) < 0.5)
    return {at: donor[at] for at, donor in zip(positions, donors, strict=True) if at in donor}
