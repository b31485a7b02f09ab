"""Swaps that keep a sentence grammatical."""

from typing import Any, Self

from attacks.engine.candidates.base import Lexicon
from attacks.engine.constraints.base import Repair, SwapConstraint
from attacks.engine.text.english import STOP_WORDS, TAGS, article_for, tagger
from attacks.engine.text.rephrasing import follows_article
from attacks.engine.text.spans import Candidates, Changes, SplitText
from attacks.engine.victims.base import Victim

_PAST = ("VBD", "VBN")
_FORMS = {tag: [other for other in TAGS if other[:2] == tag[:2]] for tag in TAGS}


class SamePartOfSpeech(SwapConstraint):
    synonyms_only = True

    def filter(self, text: SplitText, candidates: Candidates) -> Candidates:
        parts = {at: tagger().words_tagged(*_FORMS[text.tags[at]]) for at in candidates}
        return {at: [word for word in words if word in parts[at]] for at, words in candidates.items()}


class SameInflection(SwapConstraint):
    synonyms_only = True

    def __init__(self, trusts_lexicon: bool = False) -> None:
        self.trusts_lexicon = trusts_lexicon  # an inflected lexicon knows rare words that the tagger does not

    @classmethod
    def create(cls, victim: Victim, lexicon: Lexicon, *settings: Any) -> Self:
        return cls(lexicon.is_inflected)

    def filter(self, text: SplitText, candidates: Candidates) -> Candidates:
        return candidates if self.trusts_lexicon else super().filter(text, candidates)

    def allows_swap(self, text: SplitText, position: int, word: str) -> bool:
        tag = text.tags[position]
        # A regular verb has one form for its past tense and its participle, whichever it is mostly used as.
        forms = _PAST if tag in _PAST and word.endswith("ed") else (tag,)
        return bool(tag) and word not in STOP_WORDS and word in tagger().words_tagged(*forms)


class RepairArticles(Repair):
    def repairs(self, text: SplitText, candidates: Candidates) -> dict[tuple[int, str], Changes]:
        return {
            (at, word): {at - 1: article_for(word)}
            for at, words in candidates.items()
            if follows_article(text, at)
            for word in words
            if article_for(word) != text.words[at - 1]
        }
