"""What a few queries say about all of a text's swaps, for the searches that cannot pay to score each one.

A variant's damage is taken to be the sum of its swaps'. Swaps at one word are alike, and so are swaps that bring in
the same word, so that each answer also tells of swaps that were never tried. This is Bayesian linear regression,
and choosing variants by a random draw from it is Thompson sampling.
"""

import math
from statistics import NormalDist

import numpy as np

from attacks.engine.search.swaps import Swaps

# Variances before any query: of the damage of losing a word, of gaining one, and of the one pair alone.
_OF_PLACE, _OF_WORD, _OF_SWAP = 0.09, 0.06, 0.01
_NOISE = 0.09  # the variance of all that does not add up
_REMEMBERED = 400  # answers; earlier ones stay in the means, but no longer lessen the doubt
_NORMAL = NormalDist()


class Beliefs:
    def __init__(self, swaps: Swaps, usable: np.ndarray) -> None:
        self._swaps = swaps
        self._is_usable = np.isin(np.arange(len(swaps)), usable)
        numbers = {word: number for number, word in enumerate(dict.fromkeys(swaps.words))}
        self._words = np.array([numbers[word] for word in swaps.words])
        self._firsts, self._places = np.unique(swaps.positions, return_index=True, return_inverse=True)[1:]
        self.means = np.zeros(len(swaps))
        self._variances = np.full(len(swaps), _OF_PLACE + _OF_WORD + _OF_SWAP)
        self._learnt = np.zeros((_REMEMBERED, len(swaps)), dtype=np.float32)  # its square is the covariance lost
        self._answers = 0
        self._squared_surprises = 0.0

    @property
    def unit(self) -> float:
        """How far this victim's scores move, against what the variances assume."""
        return math.sqrt(self._squared_surprises / self._answers) if self._squared_surprises else 1.0

    def draw(self, rng: np.random.Generator, daring: float) -> np.ndarray:
        """A damage for each swap that might be true. `daring` is how many standard deviations it tends to stray."""
        deviations = self.unit * np.sqrt(self._variances.clip(min=0))
        return self.means + daring * deviations * rng.standard_normal(len(self.means))

    def leaders(self, damages: np.ndarray) -> np.ndarray:
        """Each word's most damaging swap, from the best down, less those that a better one is in the way of."""
        damages = np.where(self._is_usable, damages, -np.inf)
        best = np.flatnonzero(self._is_usable & (damages == np.maximum.reduceat(damages, self._firsts)[self._places]))
        return self._swaps.compatible(best[np.argsort(-damages[best], kind="stable")])

    def learn(self, chosen: np.ndarray, damage: float) -> None:
        """Takes in the damage that these swaps did together."""
        covariances, deviation = self._doubt(chosen)
        surprise = (damage - self.means[chosen].sum()) / deviation
        self._update(covariances / deviation, surprise, 1)
        self._squared_surprises += surprise**2

    def learn_sign(self, chosen: np.ndarray, *, is_positive: bool) -> None:
        """Takes in only the sign of their damage, by the moments of a normal curve that is cut off at zero."""
        covariances, deviation = self._doubt(chosen)
        sign = 1 if is_positive else -1
        lead = max(-6, sign * self.means[chosen].sum() / deviation)  # further out, the ratio below is 0 / 0
        shift = _NORMAL.pdf(lead) / _NORMAL.cdf(lead)
        self._update(covariances / deviation, sign * shift, shift * (shift + lead))

    def _doubt(self, chosen: np.ndarray) -> tuple[np.ndarray, float]:
        """Each swap's covariance with the damage of `chosen`, and the standard deviation of that damage."""
        count, learnt = len(self.means), self._learnt[: self._answers]
        covariances = (
            _OF_PLACE * np.bincount(self._places[chosen], minlength=count)[self._places]
            + _OF_WORD * np.bincount(self._words[chosen], minlength=count)[self._words]
            - learnt[:, chosen].sum(axis=1) @ learnt
        )
        covariances[chosen] += _OF_SWAP
        return covariances, float(np.sqrt(max(0, covariances[chosen].sum()) + _NOISE))

    def _update(self, direction: np.ndarray, step: float, certainty: float) -> None:
        self.means += step * direction
        row = self._learnt[self._answers % _REMEMBERED]
        self._variances += row**2
        row[:] = np.sqrt(certainty) * direction
        self._variances -= row**2
        self._answers += 1
