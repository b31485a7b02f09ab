"""The edits, lexicons and constraints by name, and the presets that combine them. Each is imported when it is used."""

from collections.abc import Mapping
from typing import NamedTuple

from attacks.engine.metrics.registry import METRICS
from attacks.engine.needs import Need, fetched, nltk_data, transformers
from attacks.engine.options import Parameter, Value


class Part(NamedTuple):
    summary: str
    path: str  # "module:Class"
    setting: Parameter | None = None  # given as "name=value"
    needs: tuple[Need, ...] = ()


class AttackPreset(NamedTuple):
    summary: str
    lexicon: str
    constraints: tuple[str, ...]
    parameters: Mapping[str, Value] = {}  # in place of the methods' own defaults
    white_box: "AttackPreset | None" = None  # takes this one's place for the white-box methods


SYNONYMS = "synonyms"
_FROM = "attacks.engine.candidates"
EDITS = {
    SYNONYMS: Part("Another word, from the lexicon.", ""),
    "typos": Part("A slip of the kind that people make.", f"{_FROM}.typos:Typos"),
    "look-alikes": Part("A letter replaced by a character that looks like it.", f"{_FROM}.look_alikes:LookAlikes"),
    "insertions": Part('A word such as "actually" put in.', f"{_FROM}.fillers:Insertions"),
    "deletions": Part('A word such as "really" taken out.', f"{_FROM}.fillers:Deletions"),
    "rewrites": Part(
        "A clause in other words, by a language model. Slow.", f"{_FROM}.rewrites:Rewrites", needs=(transformers,)
    ),
    "random-typos": Part("Any letter swapped, replaced, dropped or added.", f"{_FROM}.typos:RandomTypos"),
    "splits": Part("A space inside a word.", f"{_FROM}.typos:Splits"),
}

LEXICONS = {
    "wordnet": Part("The bundled synonyms, rated by how many accept them.", f"{_FROM}.wordnet:WordNetLexicon"),
    "in-context": Part(
        "The bundled synonyms, rated again by a language model that reads the sentence.",
        f"{_FROM}.in_context:InContextLexicon",
        needs=(transformers,),
    ),
    "victim": Part("Neighbours in the victim's own embedding.", "attacks.engine.candidates.nearest:VictimLexicon"),
    "counter-fitted": Part(
        "Counter-fitted neighbours; fetch them first.",
        "attacks.engine.candidates.table:CounterFittedLexicon",
        needs=(fetched("counter-fitted"),),
    ),
    "masked-lm": Part(
        "Words that a masked language model would put in the same place.",
        "attacks.engine.candidates.masked_lm:MaskedLmLexicon",
        needs=(transformers,),
    ),
}

_NATURALNESS = 0.36
_HERE = "attacks.engine.constraints"
CONSTRAINTS = {
    "stop-words": Part("Leave stop words alone.", f"{_HERE}.position:ProtectStopWords"),
    "negations": Part("Neither remove nor add a negation.", f"{_HERE}.position:ProtectNegations"),
    "names": Part("Leave names and titles alone.", f"{_HERE}.position:ProtectNames"),
    "literals": Part("Leave numbers, addresses and hyphenated words alone.", f"{_HERE}.position:ProtectLiterals"),
    "max-words": Part(
        "Change no more than a number of words.", f"{_HERE}.base:WordLimit", Parameter(5, "Words.", 1, 100_000)
    ),
    "edit-distance": Part(
        "Change no more than a number of characters.",
        f"{_HERE}.overlap:MaxEditDistance",
        Parameter(30, "Levenshtein distance.", 1, 100_000),
    ),
    "part-of-speech": Part("Keep each word's part of speech.", f"{_HERE}.grammar:SamePartOfSpeech"),
    "inflection": Part("Keep each word's part of speech, number, tense and degree.", f"{_HERE}.grammar:SameInflection"),
    "articles": Part('Put "a" or "an" right before a new word.', f"{_HERE}.grammar:RepairArticles"),
    "context": Part(
        "Keep the candidates that a masked language model finds likeliest.",
        f"{_HERE}.context:ContextFilter",
        Parameter(4, "Candidates kept for each word, of twice as many.", 1, 1000),
        needs=(transformers,),
    ),
    "naturalness": Part(
        "Keep the bundled synonyms that people are likely to accept. Higher flips fewer texts.",
        f"{_HERE}.base:LeastChance",
        Parameter(_NATURALNESS, "Least probability.", 0, 1),
    ),
    "antonyms": Part("Never swap a word for its opposite.", f"{_HERE}.meaning:NoAntonyms"),
    "embedding-distance": Part(
        "Keep a new word's vector close to the old one's.",
        f"{_HERE}.meaning:EmbeddingDistance",
        Parameter(0.6, "Smallest cosine.", -1, 1),
    ),
    "sentence": Part(
        "Keep the meaning close, by a sentence encoder.",
        f"{_HERE}.sentence:SentenceSimilarity",
        Parameter(0.9, "Smallest cosine.", -1, 1),
        needs=(transformers,),
    ),
    "same-meaning": Part(
        "Keep the meaning around each edit, by a model of entailment.",
        f"{_HERE}.sentence:SameMeaning",
        Parameter(0.5, "Smallest probability.", 0, 1),
        needs=(transformers,),
    ),
    "only-entities": Part(
        "Swap only named entities, and only for others.", f"{_HERE}.entities:OnlyEntities", needs=(nltk_data,)
    ),
    "protect-entities": Part("Leave named entities alone.", f"{_HERE}.entities:ProtectEntities", needs=(nltk_data,)),
}
THRESHOLD = f"{_HERE}.threshold:MetricThreshold"
# Every metric is a constraint too, unless one of its name already does that more quickly.
CONSTRAINTS |= {
    name: Part(f"A threshold on this metric. {metric.summary}", THRESHOLD, metric.threshold, metric.needs)
    for name, metric in METRICS.items()
    if name not in CONSTRAINTS
}

PAPER_COSINE = 0.9848
_STANDARD = ("stop-words", "negations", "names", "literals", "inflection", "antonyms", "articles")
PRESETS = {
    "standard": AttackPreset(
        "Synonyms in the same grammatical form; stop words, negations, numbers and names untouched.",
        "wordnet",
        (*_STANDARD, f"naturalness={_NATURALNESS}"),
    ),
    "strict": AttackPreset(
        "Standard, with one language model to rate each synonym in its sentence and another to check the meaning.",
        "in-context",
        (*_STANDARD, "naturalness=0.38", "same-meaning"),
    ),
    "loose": AttackPreset(
        "The lexicon as it is, with only stop words untouched. For benchmarks.", "wordnet", ("stop-words",)
    ),
    "paper": AttackPreset(
        "The paper's: the victim's own neighbours for white-box methods, counter-fitted ones for the others.",
        "counter-fitted",
        ("stop-words", "context"),
        {"tries": 1},
        white_box=AttackPreset("", "victim", ("stop-words", "part-of-speech"), {"min_cosine": PAPER_COSINE}),
    ),
}
