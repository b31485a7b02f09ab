"""A text under attack: the user's exact string, and where its words lie."""

import re
from bisect import bisect
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from attacks.engine.text.edits import Edit, apply_edits
from attacks.engine.text.english import tagger
from attacks.engine.text.words import fold, named_fields, word_spans

Changes = Mapping[int, str]  # a word's position -> the folded word that replaces it
Candidates = dict[int, Sequence[str]]  # a position -> the folded words that might replace it, likeliest first

_SENTENCE_END = re.compile(r"[.!?>\n]\s*$")  # before a quotation mark, a capital more often begins a title


class SplitText:
    def __init__(self, string: str) -> None:
        self.string = string
        self.spans = word_spans(string)
        self.written = [string[start:end] for start, end in self.spans]
        self.words = [fold(word) for word in self.written]

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def gaps(self) -> list[str]:
        """What stands before each word, and then what follows the last."""
        ends = [0, *(end for _, end in self.spans)]
        starts = [*(start for start, _ in self.spans), len(self.string)]
        return [self.string[end:start] for end, start in zip(ends, starts, strict=True)]

    @cached_property
    def neighbours(self) -> list[tuple[str, str]]:
        """The word before and the word after each word; "" where punctuation or the text's edge comes between."""
        before = [word if gap.isspace() else "" for word, gap in zip(["", *self.words], self.gaps, strict=True)]
        after = [word if gap.isspace() else "" for word, gap in zip([*self.words, ""], self.gaps, strict=True)]
        return list(zip(before[:-1], after[1:], strict=True))

    @cached_property
    def tags(self) -> list[str]:
        """Penn Treebank tags for content words, and "" for the others."""
        return tagger().tag(self.words, self.neighbours)

    def starts_sentence(self, position: int) -> bool:
        return position == 0 or _SENTENCE_END.search(self.gaps[position]) is not None

    def field_names(self) -> set[int]:
        """The positions of such words as "Premise" and "Hypothesis", if the text is a sentence pair."""
        positions: set[int] = set()
        start = 0
        for (name, _), line in zip(named_fields(self.string.rstrip()), self.string.split("\n"), strict=False):
            positions.update(range(bisect(self.spans, (start,)), bisect(self.spans, (start + len(name),))))
            start += len(line) + 1
        return positions

    def edits(self, changes: Changes) -> list[Edit]:
        return [Edit(*self.spans[at], self.written[at], self.cased(at, changes[at])) for at in sorted(changes)]

    def render(self, changes: Changes) -> str:
        return apply_edits(self.string, self.edits(changes))

    def cased(self, position: int, word: str) -> str:
        """`word`, in the case of the word that it replaces."""
        old = self.written[position]
        # A lone "A" is capitals or just a capital, and only the next word can tell.
        sample = old if len(old) > 1 else "".join(self.written[position : position + 2])
        if sample.isupper() and len(sample) > 1:
            return word.upper()
        return word.capitalize() if old[0].isupper() else word


class Variant(NamedTuple):
    original: SplitText
    changes: Changes

    @property
    def string(self) -> str:
        return self.original.render(self.changes)

    @property
    def words(self) -> list[str]:
        return [self.changes.get(position, word) for position, word in enumerate(self.original.words)]
