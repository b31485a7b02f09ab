"""Candidates from a masked language model, which knows the sense in which a word is used."""

from collections.abc import Sequence

import numpy as np

from attacks.engine.english import STOP_WORDS, antonyms, is_negation
from attacks.engine.lexicons.base import Lexicon
from attacks.engine.masked_lm import MaskedLm
from attacks.engine.resources import HUB_MODELS
from attacks.engine.text import Candidates, Text
from attacks.engine.vectors import unit

_LIKENESS = 20.0  # nats of fit that a cosine of one with the old word is worth


class MaskedLmLexicon(Lexicon):
    """Words that fit the place and resemble the old word. Fit alone would put "bad" for "good"."""

    model = HUB_MODELS["masked-lm"]
    count = 20

    def __init__(self) -> None:
        self._language_model = MaskedLm(self.model)
        pretrained = self._language_model.pretrained
        self._words = [
            word
            for word in pretrained.whole_words
            if len(word) > 2 and word not in STOP_WORDS and not is_negation(word)
        ]
        self._tokens = np.array([pretrained.whole_words[word] for word in self._words])
        self._rows = {word: row for row, word in enumerate(self._words)}
        vectors = pretrained.model.get_input_embeddings().weight.cpu().numpy()[self._tokens]
        self._directions = unit(vectors - vectors.mean(axis=0))

    def candidates(self, text: Text, positions: Sequence[int]) -> Candidates:
        known = [at for at in positions if text.words[at] in self._rows]
        found: Candidates = {}
        for at, expected in self._language_model.expectations(text, known):
            old = text.words[at]
            scores = expected[self._tokens] + _LIKENESS * (self._directions @ self._directions[self._rows[old]])
            best = (self._words[row] for row in np.argsort(-scores)[: self.count])
            found[at] = [word for word in best if word != old and word not in antonyms().get(old, ())]
        return found
