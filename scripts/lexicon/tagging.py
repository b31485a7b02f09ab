"""Distils NLTK's tagger into the small table that `attacks.engine.text.english.Tagger` reads."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

import nltk
import numpy as np
import safetensors.numpy
from nltk.corpus import wordnet

from attacks.engine.text.english import LOG_SCALE, STOP_WORDS, TAGS
from attacks.engine.text.words import fold, is_word, readable

Tagged = list[tuple[str, str]]
Uses = dict[str, Counter[str]]  # word -> tag -> count

_MERGED = {"VBP": "VB", "NNPS": "NNP", "RBR": "JJR", "RBS": "JJS"}
_CLITICS = {"n't", "'s", "'m", "'re", "'ve", "'ll", "'d"}
_PARTS = {"NN": "n", "VB": "v", "JJ": "a", "RB": "r"}
_ADJECTIVES_IN_ING = re.compile(
    "(absorb|amaz|amus|annoy|appall|astonish|astound|bor|breathtak|captivat|charm|chill|compell|confus|convinc|dazzl"
    "|depress|disappoint|disgust|disturb|embarrass|enchant|engag|engross|entertain|excit|fascinat|frighten|gripp"
    "|haunt|inspir|interest|intrigu|irritat|plodd|refresh|revolt|rivet|satisfy|shock|stunn|surpris|terrify|thrill"
    "|touch|unsettl|uplift)ing"
)
_MIN_USES = 2
_SMOOTHING = 20  # imagined uses, in the corpus's own mix of tags, beside a neighbour's real ones


def tag_texts(texts: Iterable[str]) -> Iterator[Tagged]:
    tagger = nltk.PerceptronTagger()
    for text in texts:
        sentences = nltk.sent_tokenize(readable(text))
        yield [pair for sentence in sentences for pair in tagger.tag(nltk.word_tokenize(sentence, preserve_line=True))]


def count_tags(texts: Iterable[Tagged]) -> tuple[Uses, Uses, Uses]:
    """Each word's own tags, the tags that follow it, and the tags that precede it."""
    own, following, preceding = (defaultdict[str, Counter[str]](Counter) for _ in range(3))
    for text in texts:
        tokens = _as_our_words(text)
        words = ["", *(word for word, _ in tokens), ""]
        for at, (word, tag) in enumerate(tokens):
            if word and tag in TAGS:
                own[word][tag] += 1
                following[words[at]][tag] += 1
                preceding[words[at + 2]][tag] += 1
    return own, following, preceding


def fit_tagger(own: Uses, following: Uses, preceding: Uses) -> bytes:
    words = ["", *sorted(word for word, tags in own.items() if tags.total() >= _MIN_USES)]
    rare = sum((tags for tags in own.values() if tags.total() < _MIN_USES), Counter[str]())
    counts = np.array(
        [[[row[tag] for tag in TAGS] for row in (first, *(uses[word] for word in words))]
         for first, uses in ((rare, own), (Counter[str](), following), (Counter[str](), preceding))],
        dtype=float,
    )  # fmt: skip
    prior = counts[0].sum(axis=0) / counts[0].sum()
    counts += np.array([0.01, _SMOOTHING, _SMOOTHING])[:, None, None] * prior
    chances = counts / counts.sum(axis=2, keepdims=True)
    chances[1:] /= prior  # a neighbour counts for how it changes the odds
    chances[1:] /= chances[1:].max(axis=2, keepdims=True)
    costs = (-LOG_SCALE * np.log(chances)).round().clip(max=255).astype(np.uint8)
    spelled = np.frombuffer(json.dumps(words, separators=(",", ":")).encode(), dtype=np.uint8)
    return safetensors.numpy.save({"words": spelled, "costs": costs})


def _as_our_words(text: Tagged) -> Tagged:
    """Clitics rejoined, punctuation as "", and the tag "?" where a capital may have misled the tagger."""
    tokens: Tagged = []
    for token, tag in text:
        word, tag = fold(token), _MERGED.get(tag, tag)
        previous = tokens[-1][0] if tokens else ""
        if word in _CLITICS and previous:
            tokens[-1] = (previous + word, "")
        elif not is_word(word):
            tokens.append(("", ""))
        elif tag == "NNP" and (token.isupper() or not previous):
            tokens.append((word, "?"))
        else:
            tokens.append((word, _corrected(word, tag) if tag in TAGS else ""))
    return tokens


@cache
def _corrected(word: str, tag: str) -> str:
    """NLTK guesses at words that it never saw in the news, so its "superb" is often a verb. WordNet knows better."""
    parts = {name for name, part in _PARTS.items() if wordnet.synsets(word, part)}
    if tag in ("", "NNP") or not parts or word in STOP_WORDS:
        return tag
    is_adjective = bool(wordnet.lemmas(word, "a"))
    if tag[:2] not in parts or _ADJECTIVES_IN_ING.fullmatch(word):
        return "JJ" if is_adjective else "?"
    return tag
