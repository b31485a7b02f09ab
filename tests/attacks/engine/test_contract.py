"""What every method promises against every kind of victim."""

from dataclasses import replace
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
from attacks.engine.recipes import METHODS, Recipe
from attacks.engine.text.edits import apply_edits
from attacks.engine.text.english import STOP_WORDS, article_for, is_negation
from attacks.engine.text.spans import SplitText
from attacks.engine.victims import load_victim
from attacks.engine.victims.black_box import TRIAL_TEXTS
from attacks.engine.victims.function import FunctionVictim
from attacks.errors import InputError
from tests.attacks.engine.tiny_models import tiny_classifier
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
SMALL = {"population": 6, "generations": 3}
LEXICON = WordNetLexicon()


@pytest.fixture(scope="module")
def endpoint_server(cnn):
    """The CNN behind an address, where it refuses about one variant in seven."""
    with standing_in(lambda text: cnn.predict([text])[0, 1]) as server:
        plain = [*ORDINARY, *AWKWARD, *TRIAL_TEXTS]
        server.override = lambda text, body: 400 if text not in plain and crc32(text.encode()) % 7 == 0 else None
        yield server


@pytest.fixture(scope="module", params=["cnn", "function", "hugging-face", "pipeline", "scikit-learn", "chat", "json"])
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
    return cnn if request.param == "cnn" else FunctionVictim(cnn.predict, cnn.labels)


@pytest.fixture(params=METHODS)
def recipe(request):
    method = METHODS[request.param]
    parameters = {name: value for name, value in SMALL.items() if name in method.parameters}
    return Recipe(request.param, max_rate=0.3, constraints=["edit-distance=25"], parameters=parameters)


def test_every_success_is_true_and_repeatable(victim, recipe):
    if METHODS[recipe.method].needs_gradients and victim.gives < Gives.GRADIENTS:
        with pytest.raises(InputError, match="black box"):
            Attack(victim, recipe)
        return
    attack, texts = Attack(victim, recipe), ORDINARY + AWKWARD
    results = [replace(attack.run(text), seconds=0) for text in texts]
    assert {result.outcome for result in results} == {"successful", "failed"}, [result.error for result in results]
    for result in results:
        assert apply_edits(result.original, result.edits) == result.adversarial
        assert bool(result.edits) == (result.outcome == "successful")
        if result.edits:
            check_success(victim, result)

    another = Attack(victim, recipe)
    assert [replace(another.run(text), seconds=0) for text in texts[-2::-3]] == results[-2::-3]

    limited = Attack(victim, replace(recipe, query_budget=5))
    assert max(limited.run(text).queries for text in ORDINARY[:4]) == 5


def check_success(victim, result):
    before, after = victim.predict([result.original])[0], victim.predict([result.adversarial])[0]
    assert result.class_before == victim.labels[before.argmax()] != victim.labels[after.argmax()] == result.class_after
    assert result.confidence_after == pytest.approx(after.max())

    old, new = SplitText(result.original), SplitText(result.adversarial)
    assert old.gaps == new.gaps
    changed = [at for at in range(len(old)) if old.written[at] != new.written[at]]
    assert [old.spans[at] for at in changed] == [(edit.start, edit.end) for edit in result.edits]
    assert len(changed) <= max(1, 0.3 * len(old))
    assert Levenshtein.distance(result.original, result.adversarial) <= 25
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
