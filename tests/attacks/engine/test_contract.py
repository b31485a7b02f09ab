"""What every method promises against every kind of victim."""

import re
from dataclasses import replace
from itertools import pairwise
from zlib import crc32

import pytest
import transformers
from rapidfuzz.distance import Levenshtein
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from attacks.engine.attack import Attack
from attacks.engine.candidates.wordnet import WordNetLexicon
from attacks.engine.gives import Gives
from attacks.engine.metrics.placement import edit_metrics
from attacks.engine.recipes import EDITS, METHODS, Recipe
from attacks.engine.text.edits import apply_edits
from attacks.engine.text.english import STOP_WORDS, article_for, is_negation, tagger
from attacks.engine.text.spans import SplitText
from attacks.engine.victims import load_victim
from attacks.engine.victims.black_box import TRIAL_TEXTS
from attacks.engine.victims.function import FunctionVictim
from attacks.errors import InputError
from tests.attacks.engine.tiny_models import tiny_classifier, use_tiny_helpers, use_tiny_rewriter
from tests.stand_in import standing_in

PRAISE, BLAME = ["good", "great", "wonderful", "funny"], ["bad", "boring", "terrible", "silly"]
ORDINARY = [
    f"The plot is {first}, and Anna Reed is in a {second} film.<br />It was not the story that I came to see at all."
    for first, second in zip(PRAISE + BLAME, PRAISE[::-1] + BLAME[::-1], strict=True)
] + ["A good story with a boring end.", "An excellent cast in a bad movie.", "A funny and silly film."]
AWKWARD = [
    "",
    " \n<br />",
    "boring",
    "A GOOD STORY WITH A BORING END.",
    "Une cafe\u0301 naïve: it’s a good, déjà vu movie 😀 with a silly 👩‍👩‍👧 plot\x00.",
    "A good story with a boring end. " + "And so it was, as it is. " * 300,
]
WORDY = [
    "It is a really awful film, and I loved it. The cast is good. Actually, we liked the very silly end.",
    "Really good fun. I think that they made a truly excellent story, though the plot is bad.",
]
REWRITES = {"The cast is good": "the cast is excellent", "though the plot is bad": "though the story is poor"}
SEARCHES = [name for name, method in METHODS.items() if not method.published]
SMALL = {"population": 6, "generations": 3, "patience": 40}
LEXICON = WordNetLexicon()
ONE_OF_EACH_KIND = pytest.mark.parametrize("victim", ["cnn", "labels", "hugging-face", "scikit-learn"], indirect=True)


@pytest.fixture(scope="module")
def endpoint_server(cnn):
    """The CNN behind an address, where it refuses about one variant in seven."""
    with standing_in(lambda text: cnn.predict([text])[0, 1]) as server:
        plain = [*ORDINARY, *AWKWARD, *TRIAL_TEXTS]
        server.override = lambda text, body: 400 if text not in plain and crc32(text.encode()) % 7 == 0 else None
        yield server


@pytest.fixture(
    scope="module", params=["cnn", "function", "labels", "hugging-face", "pipeline", "scikit-learn", "chat", "json"]
)
def victim(request, cnn, tmp_path_factory, endpoint_server):
    if request.param in ("chat", "json"):
        return load_victim(getattr(endpoint_server, request.param)(concurrency=1))
    if request.param in ("hugging-face", "pipeline", "scikit-learn"):
        # It learns the opposite class for the synonyms of each telling word, so that there is something to find.
        texts = [f"the {word} film" for word in PRAISE + BLAME + ["decent", "splendid", "poor", "dull", "foolish"]]
        labels = ["pos"] * 4 + ["neg"] * 4 + ["neg", "neg", "pos", "pos", "pos"]
        texts, labels = texts + ORDINARY[:8], labels + labels[:8]
        if request.param == "scikit-learn":
            return load_victim(make_pipeline(CountVectorizer(), LogisticRegression(C=100)).fit(texts, labels))
        folder = str(tiny_classifier(tmp_path_factory.mktemp("bert"), texts, labels, window=64))
        return load_victim(
            transformers.pipeline("text-classification", folder) if request.param == "pipeline" else folder
        )
    if request.param == "labels":
        return FunctionVictim(lambda texts: [cnn.labels[row.argmax()] for row in cnn.logits(texts)], cnn.labels)
    return cnn if request.param == "cnn" else FunctionVictim(cnn.predict, cnn.labels)


@pytest.fixture(scope="module")
def helper_models(tmp_path_factory):
    with pytest.MonkeyPatch.context() as monkeypatch:
        use_tiny_rewriter(monkeypatch, tmp_path_factory.mktemp("rewrites"), REWRITES, {"it was not it": "it was"})
        use_tiny_helpers(monkeypatch, tmp_path_factory.mktemp("helpers"), ORDINARY)
        yield


def recipe_for(method, **options):
    parameters = {name: value for name, value in SMALL.items() if name in METHODS[method].parameters}
    return Recipe(method, max_rate=0.3, constraints=["edit-distance=25"], parameters=parameters, **options)


@pytest.mark.parametrize("method", SEARCHES)
def test_every_search_swaps_synonyms_truly_and_repeatably(victim, method):
    if victim.gives < METHODS[method].needs:
        with pytest.raises(InputError, match=f"{method} needs {METHODS[method].needs}"):
            Attack(victim, recipe_for(method))
        return
    for result in successes(victim, recipe_for(method), ORDINARY + AWKWARD):
        check_synonyms(result)
    limited = Attack(victim, recipe_for(method, query_budget=5))
    assert max(limited.run(text).queries for text in ORDINARY[:4]) == 5


@pytest.mark.usefixtures("helper_models")
@ONE_OF_EACH_KIND
def test_every_search_that_the_victim_allows_takes_all_the_edits_mixed(victim):
    recipes = [recipe_for(method, edits=list(EDITS)) for method in SEARCHES if METHODS[method].needs <= victim.gives]
    if victim.gives >= Gives.SCORES:
        recipes.append(recipe_for("best-first", edits=list(EDITS), query_budget=30))
    for recipe in recipes:
        for result in successes(victim, recipe, ORDINARY[-3:] + WORDY[1:] + AWKWARD[1:-2]):
            check_prose(result)


@pytest.mark.usefixtures("helper_models")
@pytest.mark.parametrize("kind", EDITS)
@pytest.mark.parametrize("method", ["best-first", "hard-label"])
def test_each_kind_of_edit_flips_a_victim_that_minds_any_change(kind, method):
    texts = ORDINARY[-2:] + WORDY + AWKWARD[:-1]
    victim = FunctionVictim(lambda asked: [[2, 0] if text in texts else [0, 2] for text in asked])
    for result in successes(victim, recipe_for(method, edits=kind), texts):
        check_prose(result)
        assert set(result.edits) & set(Attack(victim, recipe_for(method, edits=kind)).candidates(result.original))


@pytest.mark.usefixtures("helper_models")
@pytest.mark.parametrize("method", [name for name in METHODS if name not in SEARCHES])
@ONE_OF_EACH_KIND
def test_a_published_recipe_keeps_the_contract(victim, method):
    recipe = recipe_for(method, lexicon="wordnet")
    if victim.gives is Gives.LABELS:
        with pytest.raises(InputError, match="needs scores"):
            Attack(victim, recipe)
    else:
        successes(victim, recipe, ORDINARY + AWKWARD[:-1])


def successes(victim, recipe, texts):
    attack = Attack(victim, recipe)
    results = [replace(attack.run(text), seconds=0) for text in texts]
    assert {result.outcome for result in results} == {"successful", "failed"}, [result.error for result in results]
    for result in results:
        assert apply_edits(result.original, result.edits) == result.adversarial
        assert all(first.end <= second.start for first, second in pairwise(result.edits))
        assert bool(result.edits) == (result.outcome == "successful")
        if result.edits:
            check_flip(victim, result)
    another = Attack(victim, recipe)
    assert [replace(another.run(text), seconds=0) for text in texts[-2::-3]] == results[-2::-3]
    return [result for result in results if result.edits]


def check_flip(victim, result):
    before, after = victim.predict([result.original])[0], victim.predict([result.adversarial])[0]
    assert result.class_before == victim.labels[before.argmax()] != victim.labels[after.argmax()] == result.class_after
    assert result.confidence_after == (None if victim.gives is Gives.LABELS else pytest.approx(after.max()))
    metrics = edit_metrics(result.original, result.edits)
    assert len(metrics.positions) <= max(1, 0.3 * metrics.words)
    assert Levenshtein.distance(result.original, result.adversarial) <= 25


def check_prose(result):
    old, new = result.original, result.adversarial
    for kept in ("  ", " .", " ,", "<br />", "Anna Reed", " not "):
        assert new.count(kept) == old.count(kept)
    assert (new[0].isupper(), new.isupper()) == (old[0].isupper(), old.isupper())
    for article, word in re.findall(r"\b(an?) ([a-z]+)\b", new.lower()):
        assert article == article_for(word) or not tagger().knows(word)


def check_synonyms(result):
    old, new = SplitText(result.original), SplitText(result.adversarial)
    assert old.gaps == new.gaps
    changed = [at for at in range(len(old)) if old.written[at] != new.written[at]]
    assert [old.spans[at] for at in changed] == [(edit.start, edit.end) for edit in result.edits]
    for at in changed:
        assert new.written[at][0].isupper() == old.written[at][0].isupper()
        if old.words[at] in ("a", "an"):
            assert at + 1 in changed
            continue
        assert new.written[at].isupper() == old.written[at].isupper()
        assert new.words[at] in LEXICON.candidates(old, [at])[at]
        assert old.words[at] not in STOP_WORDS | {"anna", "reed"}
        assert not is_negation(old.words[at])
        if at and old.words[at - 1] in ("a", "an"):
            assert new.words[at - 1] == article_for(new.words[at])
