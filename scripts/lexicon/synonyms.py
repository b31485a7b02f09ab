"""Chooses synonyms and antonyms from WordNet, and inflects them."""

import configparser
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import lemminflect
from nltk.corpus import wordnet
from nltk.corpus.reader.wordnet import Synset

from attacks.engine.language.vectors import WordVectors, unit
from attacks.engine.text.english import STOP_WORDS
from lexicon.tagging import Uses

Senses = dict[tuple[str, str], list[str]]  # (lemma, WordNet's part of speech) -> lemmas

_PARTS = {"NN": ("n", "NOUN"), "VB": ("v", "VERB"), "JJ": ("a", "ADJ"), "RB": ("r", "ADV")}
_SECTIONS = {"nouns": "n", "verbs": "v", "adjectives": "a", "adverbs": "r"}
_FREQUENT = {"n": 45, "v": 35, "a": 18, "r": 15}  # uses in the tagged texts from which senses.txt has the say
_COMPARED = ("JJR", "JJS")
_USUAL_TAG = 0.1
_MAIN_SENSE = 0.7  # the share of a word's tagged uses that a sense needs, for a word that senses.txt does not cover
_MIN_COSINE = 0.55


def read_senses() -> Senses:
    sections = configparser.ConfigParser()
    sections.read(Path(__file__).with_name("senses.txt"))
    return {(word, part): others.split() for name, part in _SECTIONS.items() for word, others in sections[name].items()}


def read_phrases() -> Iterator[tuple[str, str, str, list[str]]]:
    """(word, "<" or ">", neighbour, synonyms)."""
    for line in Path(__file__).with_name("phrases.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            phrase, synonyms = line.split(":")
            word, sign, *neighbours = phrase.split()
            yield from ((word, sign, neighbour, synonyms.split()) for neighbour in neighbours)


def synonym_table(uses: Uses, vectors: WordVectors) -> dict[tuple[str, str], list[str]]:
    """(word, tag) -> synonyms in the same form."""
    senses, entries = read_senses(), list(_entries(uses))
    frequency: dict[tuple[str, str], int] = defaultdict(int)
    for word, tag, lemma, part in entries:
        frequency[lemma, part] += uses[word][tag]
    table = {}
    for word, tag, lemma, part in entries:
        if tag in ("VBN", "VBG") and (word, "a") in senses and (lemma, part) not in senses:
            table[word, tag] = senses[word, "a"]  # a participle that serves as an adjective, as "underrated" does
            continue
        if tag in _COMPARED and (word, "a") in senses:
            table[word, tag] = senses[word, "a"]  # "worst" has synonyms that "bad" lacks
            continue
        if (lemma, part) in senses:
            lemmas = senses[lemma, part]
        elif frequency[lemma, part] < _FREQUENT[part]:
            lemmas = [other for other in _plain_synonyms(lemma, part) if _cosine(lemma, other, vectors) >= _MIN_COSINE]
        else:
            continue
        forms = dict.fromkeys(_inflect(other, tag) for other in lemmas)
        needs_proof = tag in _COMPARED  # lemminflect will compare any adjective, as in "horridest"
        if found := [form for form in forms if form and form != word and (form in uses or not needs_proof)]:
            table[word, tag] = found
    return table


def antonym_table(uses: Uses) -> dict[str, set[str]]:
    """For adjectives, all of the opposite cluster: "superb" has no antonym of its own, but "good" has."""
    table: dict[str, set[str]] = defaultdict(set)
    for word, tag, lemma, part in _entries(uses):
        for sense in wordnet.synsets(lemma, part):
            heads = sense.similar_tos() if sense.pos() == "s" else [sense]
            opposites = [other.synset() for head in heads for each in head.lemmas() for other in each.antonyms()]
            names = {
                name for opposite in opposites for near in [opposite, *opposite.similar_tos()] for name in _names(near)
            }
            table[word] |= {form for name in names if name in uses and (form := _inflect(name, tag)) in uses} - {word}
    return {word: opposites for word, opposites in table.items() if opposites}


def _entries(uses: Uses) -> Iterator[tuple[str, str, str, str]]:
    """Each usual reading of each word: (word, tag, lemma, WordNet's part of speech)."""
    for word, tags in sorted(uses.items()):
        for tag, count in sorted(tags.items()):
            if tag[:2] in _PARTS and tag != "NNP" and count >= _USUAL_TAG * tags.total() and word not in STOP_WORDS:
                part, universal = _PARTS[tag[:2]]
                lemmas = [word] if len(tag) == 2 else lemminflect.getAllLemmas(word, universal).get(universal, [""])
                if word.isalpha():
                    yield word, tag, lemmas[0], part


def _inflect(lemma: str, tag: str) -> str | None:
    if len(tag) == 2:
        return lemma
    forms = lemminflect.getAllInflections(lemma, _PARTS[tag[:2]][1])
    form = (forms.get(tag) or forms.get("VBD" if tag == "VBN" else tag) or [None])[0]
    return None if form == lemma and tag == "NNS" else form  # a mass noun cannot stand for a plural


def _names(sense: Synset) -> list[str]:
    return [name for name in sense.lemma_names() if name.isalpha() and name.islower()]


def _plain_synonyms(lemma: str, part: str) -> list[str]:
    """The words whose main sense is this word's main sense."""
    sense = _main_sense(lemma, part)
    return [name for name in _names(sense) if name != lemma and _main_sense(name, part) == sense] if sense else []


@cache
def _main_sense(lemma: str, part: str) -> Synset | None:
    counts = {each.synset(): each.count() + 0.5 for each in wordnet.lemmas(lemma, part)}
    return next((sense for sense, count in counts.items() if count >= _MAIN_SENSE * sum(counts.values())), None)


def _cosine(first: str, second: str, vectors: WordVectors) -> float:
    one, other = unit(vectors.embed([first, second]))
    return float(one @ other)
