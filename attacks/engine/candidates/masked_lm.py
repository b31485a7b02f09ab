"""Candidates from a masked language model, which knows the sense in which a word is used."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from attacks.engine.candidates.base import Lexicon
from attacks.engine.language.masked_lm import MaskedLm
from attacks.engine.language.sentence_encoder import SentenceEncoder
from attacks.engine.resources import HUB_MODELS
from attacks.engine.text.english import STOP_WORDS, antonyms, is_negation
from attacks.engine.text.spans import Candidates, SplitText


class MaskedLmLexicon(Lexicon):
    """Of the words that mean much the same, those that best fit the place. Fit alone would put "bad" for "good"."""

    model = HUB_MODELS["masked-lm"]
    encoder = HUB_MODELS["sentence-encoder"]
    count = 20
    min_cosine = 0.55  # with the old word, by the encoder
    leeway = 6.0  # how far a log-probability may fall below the best, which is often the old word's

    def __init__(self) -> None:
        self._language_model = MaskedLm(self.model)
        self._encoder = SentenceEncoder(self.encoder)
        self._words, self._tokens, self._directions = _vocabulary(self.model, self.encoder)

    def candidates(self, text: SplitText, positions: Sequence[int]) -> Candidates:
        found: Candidates = {}
        for at, expected in self._language_model.expectations(text, positions):
            old = text.words[at]
            alike = np.flatnonzero(self._directions @ self._encoder.direction(old) >= self.min_cosine)
            fit = expected[self._tokens[alike]]
            fitting = np.argsort(-fit, kind="stable")[: np.sum(fit >= fit.max(initial=-np.inf) - self.leeway)]
            barred = {old, *antonyms().get(old, ())}
            found[at] = [self._words[row] for row in alike[fitting] if self._words[row] not in barred][: self.count]
        return found


@lru_cache(maxsize=2)
def _vocabulary(model: str, encoder: str) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The words that the model can offer, with their tokens and their meanings."""
    tokens = MaskedLm(model).pretrained.whole_words
    words = [word for word in tokens if len(word) > 2 and word not in STOP_WORDS and not is_negation(word)]
    return words, np.array([tokens[word] for word in words]), SentenceEncoder(encoder).rough_directions(words)
