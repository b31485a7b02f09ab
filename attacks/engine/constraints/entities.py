"""Named entities: the only words that may change, or the words that may not."""

from collections.abc import Sequence

from attacks.engine.constraints.base import PositionConstraint, TextConstraint
from attacks.engine.language.chunker import chunker
from attacks.engine.text.spans import SplitText, Variant


class ProtectEntities(PositionConstraint):
    def __init__(self) -> None:
        self._chunker = chunker()

    def editable(self, text: SplitText, positions: Sequence[int]) -> list[int]:
        entities = self._chunker.entities(Variant(text, {}), positions)
        return [at for at in positions if at not in entities]


class OnlyEntities(PositionConstraint, TextConstraint):
    """Swaps only an entity, and only for a word that is an entity in its place, with all the other edits made."""

    def __init__(self) -> None:
        self._chunker = chunker()

    def editable(self, text: SplitText, positions: Sequence[int]) -> list[int]:
        return sorted(self._chunker.entities(Variant(text, {}), positions))

    def allows(self, reference: Variant, variant: Variant) -> bool:
        swapped = self._chunker.entities(reference, variant.changes)  # not an article that was repaired
        return self._chunker.entities(variant, swapped) == swapped
