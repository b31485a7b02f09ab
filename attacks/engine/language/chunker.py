"""Finds named entities with NLTK's chunker."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import accumulate

import nltk
from nltk.chunk.named_entity import Maxent_NE_Chunker

from attacks.engine.needs import NO_NLTK_DATA
from attacks.engine.resources import resource_place
from attacks.engine.text.passages import passage_parts
from attacks.engine.text.spans import Variant
from attacks.errors import InputError


class Chunker:
    def __init__(self) -> None:
        """`nltk.ne_chunk` would load all of this again for each sentence."""
        self._splitter = nltk.PunktTokenizer()
        self._tokenizer = nltk.NLTKWordTokenizer()
        self._tagger = nltk.PerceptronTagger()
        self._chunker = Maxent_NE_Chunker("binary")
        self._entity_spans = lru_cache(maxsize=4_096)(self._find_spans)
        self._entity_spans("Ready.")  # the word list loads only when it is first used

    def entities(self, variant: Variant, positions: Iterable[int]) -> set[int]:
        """Those of the positions whose word is part of a named entity. Only their sentences are read."""
        pieces = [piece for part in passage_parts(*variant, range(len(variant.original))) for piece in part]
        string = "".join(pieces)
        starts = [0, *accumulate(map(len, pieces))][::2]
        sentences = list(self._splitter.span_tokenize(string))
        found = set()
        for at in positions:
            start, end = sentences[bisect_right(sentences, (starts[at], len(string))) - 1]
            if any(first <= starts[at] - start < last for first, last in self._entity_spans(string[start:end])):
                found.add(at)
        return found

    def _find_spans(self, sentence: str) -> list[tuple[int, int]]:
        sentence = sentence.replace("’", "'")
        tree = self._chunker.parse(self._tagger.tag(self._tokenizer.tokenize(sentence)))
        spans, cursor = [], 0
        for token, _, chunk in nltk.tree2conlltags(tree):
            # The tokenizer respells quotation marks, so only words are sure to be found again.
            if any(map(str.isalnum, token)) and (start := sentence.find(token, cursor)) >= 0:
                cursor = start + len(token)
                if chunk != "O":
                    spans.append((start, cursor))
        return spans


@cache
def chunker() -> Chunker:
    """From the data that `fetch` got, or else from wherever NLTK keeps its own."""
    nltk.data.path.insert(0, str(resource_place("nltk")))
    try:
        return Chunker()
    except LookupError as error:
        raise InputError(NO_NLTK_DATA, "constraints") from error
