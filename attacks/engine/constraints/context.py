"""The paper's context filter, with a masked language model in the place of Google's of 2016."""

from functools import lru_cache

from attacks.engine.constraints.base import SwapConstraint
from attacks.engine.language.masked_lm import MaskedLm
from attacks.engine.resources import HUB_MODELS
from attacks.engine.text.spans import Candidates, SplitText

_Offer = tuple[tuple[int, tuple[str, ...]], ...]  # candidates, in a form that can be a key
_FURTHER_TOKEN = -5.0  # one mask predicts only a word's first token; each other one costs this log-probability


class ContextFilter(SwapConstraint):
    """Of each word's first candidates, keeps those that best fit the words around it in the original."""

    synonyms_only = True
    model = HUB_MODELS["masked-lm"]

    def __init__(self, keep: int = 4) -> None:
        self.keep = keep
        MaskedLm(self.model)  # a model that will not load should stop the run before its first text

    def filter(self, text: SplitText, candidates: Candidates) -> Candidates:
        offer = tuple((at, tuple(words[: 2 * self.keep])) for at, words in candidates.items() if len(words) > self.keep)
        return candidates | _likeliest(self.model, text.string, offer, self.keep)


@lru_cache(maxsize=512)
def _likeliest(model: str, string: str, offer: _Offer, keep: int) -> Candidates:
    """Remembered, because runs that are to be compared attack the same texts."""
    language_model, offered = MaskedLm(model), dict(offer)
    words = sorted({word for words in offered.values() for word in words})
    pieces = dict(zip(words, language_model.pretrained.pieces(words), strict=True))
    kept: Candidates = {}
    for at, expected in language_model.expectations(SplitText(string), list(offered)):
        fit = {word: expected[pieces[word][0]] + _FURTHER_TOKEN * (len(pieces[word]) - 1) for word in offered[at]}
        best = sorted(fit, key=lambda word: -fit[word])[:keep]
        kept[at] = [word for word in offered[at] if word in best]
    return kept
