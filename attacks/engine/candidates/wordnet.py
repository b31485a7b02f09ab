"""The bundled synonyms. scripts/build-lexicon has already chosen their senses and inflected them."""

from collections.abc import Sequence

from attacks.engine.candidates.base import Lexicon
from attacks.engine.text.english import read_table
from attacks.engine.text.spans import Candidates, SplitText


class WordNetLexicon(Lexicon):
    is_inflected = True

    def __init__(self) -> None:
        # "word/tag", or for a phrase "word>next" or "word<previous"
        # -> synonym -> the words that it does not follow, and those that it does not precede
        self._table = read_table("wordnet")

    def candidates(self, text: SplitText, positions: Sequence[int]) -> Candidates:
        found: Candidates = {}
        for at in positions:
            word, (before, after) = text.words[at], text.neighbours[at]
            synonyms = self._table.get(f"{word}/{text.tags[at]}")
            synonyms = self._table.get(f"{word}<{before}", synonyms)
            if synonyms := self._table.get(f"{word}>{after}", synonyms):
                found[at] = [
                    synonym
                    for synonym, (not_after, not_before) in synonyms.items()
                    if before not in not_after and after not in not_before and synonym not in (before, after)
                ]
        return found
