"""Limits on how much of a text changes, beyond the recipe's share of words."""

from rapidfuzz.distance import Levenshtein

from attacks.engine.constraints.base import TextConstraint
from attacks.engine.text import Variant


class MaxWords(TextConstraint):
    def __init__(self, limit: int) -> None:
        self.limit = limit

    def allows(self, reference: Variant, variant: Variant) -> bool:
        return len(variant.changes) <= self.limit


class MaxEditDistance(TextConstraint):
    def __init__(self, limit: int) -> None:
        self.limit = limit

    def allows(self, reference: Variant, variant: Variant) -> bool:
        return Levenshtein.distance(reference.string, variant.string, score_cutoff=self.limit) <= self.limit
