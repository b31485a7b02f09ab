"""Clauses in other words: one model proposes them, and another must agree that they say the same."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from rapidfuzz.distance import Postfix, Prefix

from attacks.engine.candidates.base import EditSource
from attacks.engine.language.entailment import Entailment
from attacks.engine.language.paraphraser import Paraphraser
from attacks.engine.resources import HUB_MODELS
from attacks.engine.text.edits import Edit
from attacks.engine.text.rephrasing import replace
from attacks.engine.text.spans import SplitText

_INSIDE_CLAUSE = {" ", "-"}
_PLAIN_GAPS = re.compile(r",? |-")


class Rewrites(EditSource):
    """An edit runs from the first word that differs to the last."""

    model = HUB_MODELS["rewriter"]
    judge = HUB_MODELS["entailment"]
    min_entailment = 0.9
    lengths = range(4, 25)  # of a clause, in words
    most_clauses = 32  # of a text, from its start

    def __init__(self) -> None:
        _proposals(self.model, self.judge, ())  # a model that will not load should stop the run before its first text

    def edits(self, text: SplitText) -> Iterator[Edit]:
        clauses = [clause for clause in _clauses(text) if len(clause) in self.lengths][: self.most_clauses]
        passages = tuple(_passage(text, clause) for clause in clauses)
        for clause, (proposal, chance) in zip(clauses, _proposals(self.model, self.judge, passages), strict=True):
            if chance >= self.min_entailment and (edit := rewrite(text, clause, SplitText(proposal))):
                yield edit


def rewrite(text: SplitText, clause: range, proposal: SplitText) -> Edit | None:
    """None unless the proposal is one plain clause with other words."""
    old, new = text.words[clause.start : clause.stop], proposal.words
    if not new or new == old or not all(map(_PLAIN_GAPS.fullmatch, proposal.gaps[1:-1])):
        return None
    spare = min(len(old), len(new)) - 1  # a word stays on each side, so that this is never a bare insertion
    head = min(spare, Prefix.similarity(old, new))
    tail = min(spare - head, Postfix.similarity(old, new))
    start, stop = clause.start + head, clause.stop - tail
    if head and text.gaps[start] != proposal.gaps[head]:
        head, start = head - 1, start - 1
    if tail and text.gaps[stop] != proposal.gaps[len(new) - tail]:
        tail, stop = tail - 1, stop + 1
    phrase = _passage(proposal, range(head, len(new) - tail))
    if not head and text.written[start].islower() and not proposal.keeps_its_capital(0):
        phrase = phrase[0].lower() + phrase[1:]
    return replace(text, start, stop, phrase)


def _clauses(text: SplitText) -> list[range]:
    """The runs of words between marks of punctuation."""
    starts = [at for at in range(1, len(text)) if text.gaps[at] not in _INSIDE_CLAUSE]
    return [range(start, stop) for start, stop in pairwise([0, *starts, len(text)])]


def _passage(text: SplitText, words: range) -> str:
    return text.string[text.spans[words[0]][0] : text.spans[words[-1]][1]]


@lru_cache(maxsize=512)
def _proposals(model: str, judge: str, passages: tuple[str, ...]) -> Sequence[tuple[str, float]]:
    """Remembered, because runs that are to be compared attack the same texts."""
    answers = Paraphraser(model).paraphrases(passages)
    return list(zip(answers, Entailment(judge).both_ways(list(zip(passages, answers, strict=True))), strict=True))
