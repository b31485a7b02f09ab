"""A limit on how many characters of a text change."""

from rapidfuzz.distance import Levenshtein

from attacks.engine.constraints.base import TextConstraint
from attacks.engine.text.spans import Variant


class MaxEditDistance(TextConstraint):
    def __init__(self, limit: int) -> None:
        self.limit = limit

    def allows(self, reference: Variant, variant: Variant) -> bool:
        # The edits' own distances add up to no less than that of the texts, and are much quicker to find.
        edits = variant.original.edits(variant.changes)
        if not reference.changes and sum(Levenshtein.distance(edit.old, edit.new) for edit in edits) <= self.limit:
            return True
        return Levenshtein.distance(reference.string, variant.string, score_cutoff=self.limit) <= self.limit
