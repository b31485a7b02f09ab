"""Holds edits of any length to the constraints on single words, by the words that each takes out and puts in."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from attacks.engine.constraints.base import Constraint, PositionConstraint, SwapConstraint
from attacks.engine.text.edits import Edit
from attacks.engine.text.spans import SplitText
from attacks.engine.text.words import split_words


class _Difference(NamedTuple):
    places: list[int]  # of the words that go or, if none does, of the word where the edit begins
    added: list[str]
    is_swap: bool  # one word is written otherwise, or gives way to something


def admitted(
    text: SplitText, edits: Iterable[Edit], positions: Sequence[int], constraints: Sequence[Constraint]
) -> list[Edit]:
    """Those that keep to `positions`, spare the markup, remove no protected word and bring in no forbidden one."""
    within = set(positions)
    differences = {
        edit: _difference(text, edit)
        for edit in map(text.widened, edits)
        if edit.old != edit.new and within.issuperset(text.touched(edit)) and not text.cuts_markup(edit)
    }
    for constraint in constraints:
        if isinstance(constraint, PositionConstraint) and differences:
            free = set(constraint.editable(text, positions))
            differences = {
                edit: found
                for edit, found in differences.items()
                if free.issuperset(found.places) or (constraint.swaps_only and not found.is_swap)
            }
        if isinstance(constraint, SwapConstraint) and not constraint.synonyms_only:
            differences = {edit: found for edit, found in differences.items() if _allows(constraint, text, found)}
    return list(differences)


def _allows(constraint: SwapConstraint, text: SplitText, difference: _Difference) -> bool:
    at, added = difference.places[0], difference.added
    return not added or len(constraint.filter(text, {at: added}).get(at, ())) == len(added)


def _difference(text: SplitText, edit: Edit) -> _Difference:
    touched = text.touched(edit)
    old = {at: _one_article(text.words[at]) for at in touched}
    before, after = Counter(old.values()), Counter(map(_one_article, split_words(text.rewritten(edit))))
    removed, added = [at for at, word in old.items() if after[word] < before[word]], list(after - before)
    return _Difference(removed or [touched.start], added, len(removed) == 1 if added else not removed)


def _one_article(word: str) -> str:
    return "a" if word == "an" else word
