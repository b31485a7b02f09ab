import json

import nltk
import pytest
from hypothesis import given
from hypothesis import strategies as st

from attacks.engine.attack import Attack
from attacks.engine.constraints.entities import OnlyEntities, ProtectEntities
from attacks.engine.language.chunker import chunker
from attacks.engine.recipes import Recipe
from attacks.engine.text.spans import SplitText, Variant
from attacks.engine.victims.function import FunctionVictim
from attacks.errors import InputError

SENTENCE = (
    "In 2017, star quarterback Tom Brady led the Patriots to the Super Bowl, but lost to the Philadelphia Eagles."
)


@pytest.fixture(scope="module")
def nltk_data(shared_data):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(nltk.data, "path", [str(shared_data / "nltk_data")])
        chunker()
        yield


def editable(rule, string):
    text = SplitText(string)
    return [text.written[at] for at in rule.editable(text, range(len(text)))]


def test_the_entities_are_those_that_nltk_finds(nltk_data):
    tree = nltk.ne_chunk(nltk.pos_tag(nltk.word_tokenize(SENTENCE)), binary=True)
    expected = [word for word, _, chunk in nltk.tree2conlltags(tree) if chunk != "O"]
    assert {"Tom", "Brady", "Philadelphia"} <= set(expected)
    assert editable(OnlyEntities(), SENTENCE) == expected
    assert editable(ProtectEntities(), SENTENCE) == [
        word for word in SplitText(SENTENCE).written if word not in expected
    ]


def test_markup_quotes_and_possessives_do_not_shift_the_entities(nltk_data):
    string = '"It was <i>fine</i>," she said.<br /><br />We saw Tom Brady’s house &amp; garden in Boston.'
    assert editable(OnlyEntities(), string) == ["Tom", "Brady’s", "Boston"]


def test_an_entity_gives_way_only_to_another(nltk_data, tmp_path):
    def victim(texts):
        return [[0, 9] if "In." in text else [0, 2] if "Paris" in text else [2, 0] for text in texts]

    table = tmp_path / "table.json"
    table.write_text(json.dumps({"boston": ["in", "paris"], "house": ["paris"]}))
    attack = Attack(FunctionVictim(victim), Recipe("importance", "loose", str(table), constraints=["only-entities"]))
    assert attack.run("We bought a house in Boston.").adversarial == "We bought a house in Paris."
    assert attack.run("We bought a house.").outcome == "failed"


def test_a_repaired_article_need_not_be_an_entity(nltk_data):
    text = SplitText("We met a German diplomat.")
    assert OnlyEntities().allows(Variant(text, {}), Variant(text, {2: "an", 3: "italian"}))


@given(st.lists(st.sampled_from(["Boston", "in", " ", ". ", '"', "’s", "<br />", "&lt;", "🎬", "\n", "cannot", "_"])))
def test_the_two_modes_share_out_the_words_of_any_text(nltk_data, parts):
    text = SplitText("".join(parts))
    positions = list(range(len(text)))
    assert sorted(OnlyEntities().editable(text, positions) + ProtectEntities().editable(text, positions)) == positions


def test_without_the_data_the_message_names_the_command(tmp_path, monkeypatch):
    monkeypatch.setenv("ADVSTUDY_HOME", str(tmp_path))
    monkeypatch.setattr(nltk.data, "path", [])
    with pytest.raises(InputError, match="advstudy fetch nltk"):
        chunker.__wrapped__()
