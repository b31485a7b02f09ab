"""A plain table of neighbours, such as the counter-fitted one of Jia et al. (2019)."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Self

from attacks.engine.candidates.base import Lexicon
from attacks.engine.resources import resource_path
from attacks.engine.text.spans import Candidates, SplitText
from attacks.engine.text.words import fold, is_word
from attacks.engine.victims.base import Victim
from attacks.errors import InputError


class TableLexicon(Lexicon):
    def __init__(self, table: Mapping[str, Sequence[str]]) -> None:
        self._table: dict[str, list[str]] = {}
        for word, neighbours in table.items():
            self._table.setdefault(fold(word), []).extend(neighbours)
        self._neighbours = cache(self._clean_neighbours)

    @classmethod
    def from_file(cls, path: Path) -> Self:
        try:
            table = json.loads(path.read_bytes())
        except (OSError, ValueError, RecursionError) as error:
            raise InputError(f"Cannot read {path} as JSON: {error}.") from error
        rows = table.values() if isinstance(table, dict) else []
        if not rows or not all(isinstance(row, list) and all(isinstance(word, str) for word in row) for row in rows):
            raise InputError(f'{path} should map each word to a list of words, as in {{"good": ["fine", "nice"]}}.')
        return cls(table)

    def candidates(self, text: SplitText, positions: Sequence[int]) -> Candidates:
        return {at: self._neighbours(text.words[at]) for at in positions if text.words[at] in self._table}

    def _clean_neighbours(self, word: str) -> list[str]:
        return [other for other in dict.fromkeys(map(fold, self._table[word])) if other != word and is_word(other)]


class CounterFittedLexicon(TableLexicon):
    @classmethod
    def create(cls, victim: Victim) -> Self:
        return cls.from_file(resource_path("counter-fitted"))
