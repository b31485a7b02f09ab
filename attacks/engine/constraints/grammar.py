"""Swaps that keep a sentence grammatical."""

import re

from attacks.engine.constraints.base import Repair, SwapConstraint
from attacks.engine.english import STOP_WORDS, article_for, tagger
from attacks.engine.text import Candidates, Changes, Text

_PAST = frozenset({"VBD", "VBN"})
_AFTER_ARTICLE = re.compile(r"""\s+(?:["'“‘(*_]|<\w+>)*""")


class SamePartOfSpeech(SwapConstraint):
    def allows_swap(self, text: Text, position: int, word: str) -> bool:
        return any(tag[:2] == text.tags[position][:2] for tag in tagger().usual_tags(word))


class SameInflection(SwapConstraint):
    def allows_swap(self, text: Text, position: int, word: str) -> bool:
        tag, usual = text.tags[position], tagger().usual_tags(word)
        if word in STOP_WORDS or not tag:
            return False
        # A regular verb has one form for its past tense and its participle, whichever it is mostly used as.
        return tag in usual or (tag in _PAST and word.endswith("ed") and not _PAST.isdisjoint(usual))


class RepairArticles(Repair):
    def repairs(self, text: Text, candidates: Candidates) -> dict[tuple[int, str], Changes]:
        return {
            (at, word): {at - 1: article_for(word)}
            for at, words in candidates.items()
            if self._follows_article(text, at)
            for word in words
            if article_for(word) != text.words[at - 1]
        }

    def _follows_article(self, text: Text, position: int) -> bool:
        if position == 0 or text.words[position - 1] not in ("a", "an"):
            return False
        is_letter = text.written[position - 1] == "A" and text.gaps[position - 1].isspace()  # as in "plan A works"
        if is_letter and not text.starts_sentence(position - 1) and text.written[position].islower():
            return False
        return _AFTER_ARTICLE.fullmatch(text.gaps[position]) is not None
