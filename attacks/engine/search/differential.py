"""The paper's black-box attack (its Algorithm 1): differential evolution over texts."""

from functools import cache

import numpy as np

from attacks.engine.search.population import first_generation, mutate
from attacks.engine.search.scorer import Scorer
from attacks.engine.text.spans import Change, Changes


def differential_evolution(
    scorer: Scorer, *, population: int, generations: int, tries: int, F: float, CR: float
) -> None:
    if not (members := first_generation(scorer, population, tries)):
        return
    space = Space(scorer)
    for _ in range(generations):
        lots = scorer.rng.random((population, population)) + np.eye(population)  # nobody draws themselves
        for number, (plus, minus) in enumerate(lots.argsort()[:, :2].tolist()):
            parent = members[number]
            bred = space.breed(parent.changes, members[plus].changes, members[minus].changes, F, CR)
            child = mutate(scorer, bred, tries)
            if child and child.margin <= parent.margin:
                members[number] = child
                if scorer.wins(child):
                    return


class Space:
    """Each position's words as vectors: the lexicon's own, or one axis for each word if any lacks one."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self._move = cache(self._work_out_move)

    def breed(self, parent: Changes, plus: Changes, minus: Changes, F: float, CR: float) -> Changes:
        """parent + F (plus - minus), rounded at random to words, and crossed with the parent at rate CR."""
        child, words = dict(parent), self._scorer.text.words
        differing = sorted({at for at, _ in plus.items() ^ minus.items()})
        for at, (crossing, rounding) in zip(
            differing, self._scorer.rng.random((len(differing), 2)).tolist(), strict=True
        ):
            if crossing < CR:
                word, progress = self._move(at, *(member.get(at, words[at]) for member in (parent, plus, minus)))
                if rounding < F * progress:
                    child[at] = word
        return {at: word for at, word in child.items() if word != words[at]}

    def _work_out_move(self, position: int, start: Change, plus: Change, minus: Change) -> tuple[Change, float]:
        """The word that lies most nearly in the direction plus - minus from `start`, and how far that gets to it."""
        swaps, vectors = self._scorer.swaps, self._scorer.vectors
        options = [swaps.text.words[position], *swaps.words[swaps.at[position]]]
        are_synonyms = swaps.is_synonym[swaps.at[position]].all()
        points = vectors.embed(options) if vectors and are_synonyms else np.eye(len(options))
        step = points[options.index(plus)] - points[options.index(minus)]
        ways = points - points[options.index(start)]
        lengths = np.linalg.norm(ways, axis=1).clip(min=1e-12)
        along = ways @ step / lengths
        nearest = along.argmax()
        return options[nearest], float(along[nearest] / lengths[nearest])
