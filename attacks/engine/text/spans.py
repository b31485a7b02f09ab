"""A text under attack: the user's exact string, and where its words lie."""

import re
from bisect import bisect
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import filterfalse
from typing import NamedTuple

from attacks.engine.text.edits import Edit, apply_edits, touched_words
from attacks.engine.text.english import tagger
from attacks.engine.text.words import fold, markup_spans, named_fields, split_words, word_spans

Change = str | Edit  # the folded word that replaces a word, or an edit of any length that begins at it
Changes = Mapping[int, Change]  # by the word's position
Candidates = dict[int, Sequence[str]]  # a position -> the folded words that might replace it, likeliest first

_SENTENCE_END = re.compile(r"[.!?>\n]\s*$")  # before a quotation mark, a capital more often begins a title


def has_spans(changes: Iterable[Change]) -> bool:
    """Whether any is more than one word for one word, for which there are short cuts."""
    return Edit in map(type, changes)


class SplitText:
    def __init__(self, string: str) -> None:
        self.string = string
        self.spans = word_spans(string)
        self.written = [string[start:end] for start, end in self.spans]
        self.words = [fold(word) for word in self.written]
        self._edits: dict[tuple[int, Change], Edit] = {}  # kept, since a search's variants share most of theirs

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
        for at, change in filterfalse(self._edits.__contains__, changes.items()):
            edit = self.edit(*self.spans[at], self.cased(at, change)) if isinstance(change, str) else change
            self._edits[at, change] = edit
        return [self._edits[pair] for pair in sorted(changes.items())]

    def render(self, changes: Changes) -> str:
        return apply_edits(self.string, self.edits(changes))

    def cased(self, position: int, word: str) -> str:
        """`word`, in the case of the word that it replaces."""
        if self.is_shouted(position):
            return word.upper()
        return word.capitalize() if self.written[position][0].isupper() else word

    def is_shouted(self, position: int) -> bool:
        word = self.written[position]
        # A lone "A" is capitals or just a capital, and only the next word can tell.
        sample = word if len(word) > 1 else "".join(self.written[position : position + 2])
        return sample.isupper() and len(sample) > 1

    def keeps_its_capital(self, position: int) -> bool:
        """Whether a word that opens a sentence would have a capital anywhere else too."""
        word = self.words[position]
        is_plain = self.written[position] == word.capitalize() and not self.is_shouted(position)
        return not is_plain or self.tags[position] == "NNP" or word.partition("'")[0] == "i"

    def edit(self, start: int, end: int, new: str) -> Edit:
        return Edit(start, end, self.string[start:end], new)

    def touched(self, edit: Edit) -> range:
        return touched_words(self.spans, edit)

    def count_changed(self, changes: Changes) -> int:
        """The words that count towards the cap, as they do towards the edit rate."""
        if not has_spans(changes.values()):
            return len(changes)
        return sum(1 if isinstance(change, str) else len(self.touched(change)) for change in changes.values())

    def rewritten(self, edit: Edit) -> str:
        """The words that an edit touches, as it leaves them."""
        words = self.touched(edit)
        start, end = self.spans[words[0]][0], self.spans[words[-1]][1]
        return self.string[start : edit.start] + edit.new + self.string[edit.end : end]

    def widened(self, edit: Edit) -> Edit:
        """The same edit, with any word beside it that it would run into, as when it takes out a space."""
        start, end, old, new = edit
        if not 0 <= start <= end <= len(self.string) or self.string[start:end] != old:
            raise ValueError(f"{edit} does not fit the text.")
        before, after = bisect(self.spans, (start,)) - 1, bisect(self.spans, (end,))
        first = self.spans[before][0] if before >= 0 else start
        last = self.spans[after][1] if after < len(self) else end
        head, tail = self.string[first:start], self.string[end:last]
        spans = word_spans(head + new + tail)

        def is_in_a_word(offset: int) -> bool:
            return any(left < offset < right for left, right in spans)

        # An edit that begins or ends inside a word touches that word already.
        joins_before = is_in_a_word(len(head)) and self.spans[before][1] <= start
        joins_after = is_in_a_word(len(head + new)) and (not after or self.spans[after - 1][1] <= end)
        head, tail = head if joins_before else "", tail if joins_after else ""
        return self.edit(start - len(head), end + len(tail), head + new + tail)

    def cuts_markup(self, edit: Edit) -> bool:
        return any(start < edit.end and edit.start < end for start, end in self._markup)

    def owners(self, changes: Changes) -> list[int]:
        """For each character of a variant, the position of its word or of the change that wrote it, or else -1."""
        owners = [-1] * len(self.string)
        for at, (start, end) in enumerate(self.spans):
            owners[start:end] = [at] * (end - start)
        for at, edit in zip(sorted(changes, reverse=True), reversed(self.edits(changes)), strict=True):
            owners[edit.start : edit.end] = [at] * len(edit.new)
        return owners

    @cached_property
    def _markup(self) -> list[tuple[int, int]]:
        return markup_spans(self.string)


class Variant(NamedTuple):
    original: SplitText
    changes: Changes

    @property
    def string(self) -> str:
        return self.original.render(self.changes)

    @property
    def words(self) -> list[str]:
        if has_spans(self.changes.values()):
            return split_words(self.string)
        return [str(self.changes.get(position, word)) for position, word in enumerate(self.original.words)]
