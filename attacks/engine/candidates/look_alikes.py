"""Characters that a reader takes for others, and a tokenizer does not."""

import random
from collections.abc import Sequence

from attacks.engine.candidates.base import Respelling

# Cyrillic letters that match the Latin ones as capitals too.
_TWINS = dict(zip("aceijopsx", "\u0430\u0441\u0435\u0456\u0458\u043e\u0440\u0455\u0445", strict=True))
_DIGITS = {"o": "0", "l": "1"}


class LookAlikes(Respelling):
    """One letter becomes its Cyrillic twin or, in one spelling at most, a digit."""

    twins = 3

    def spellings(self, word: str) -> Sequence[str]:
        rng = random.Random(word)
        twinned, numbered = _each_replaced(word, _TWINS, 0), _each_replaced(word, _DIGITS, 1)  # a digit has no capital
        return rng.sample(twinned, min(self.twins, len(twinned))) + rng.sample(numbered, min(1, len(numbered)))


def _each_replaced(word: str, table: dict[str, str], start: int) -> list[str]:
    return [word[:at] + table[word[at]] + word[at + 1 :] for at in range(start, len(word)) if word[at] in table]
