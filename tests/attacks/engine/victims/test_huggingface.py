import json
import shutil
import sys

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from attacks.engine.attack import Attack
from attacks.engine.gives import Gives
from attacks.engine.language import pretrained
from attacks.engine.recipes import Recipe
from attacks.engine.text.spans import SplitText
from attacks.engine.victims import load_victim
from attacks.engine.victims.goal import Goal
from attacks.errors import InputError
from tests.attacks.engine.tiny_models import saved, tiny_bert, tiny_classifier, tiny_tokenizer

WINDOW = 16
SMALL = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
ADJECTIVES = {"good": "pos", "great": "pos", "bad": "neg", "fine": "neg"}
FRAMES = ["the film is {}.", "a {} film", "{}, the plot and the film", "the plot is {} and the film is long"]
TEXTS = {frame.format(word): label for frame in FRAMES for word, label in ADJECTIVES.items()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tiny_classifier(tmp_path_factory.mktemp("bert"), list(TEXTS), list(TEXTS.values()), WINDOW)


@pytest.fixture(scope="module")
def victim(folder):
    return load_victim(str(folder))


@pytest.fixture
def copied(folder, tmp_path):
    return shutil.copytree(folder, tmp_path / "copy")


@pytest.fixture
def recipe(tmp_path):
    table = tmp_path / "table.json"
    table.write_text(json.dumps({"good": ["great", "fine"], "film": ["plot"]}))
    return Recipe("best-first", "loose", str(table), parameters={"shortlist": 1})


def plain_logits(folder, *text):
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
    inputs = transformers.AutoTokenizer.from_pretrained(folder)(*text, truncation=True, return_tensors="pt")
    return model(**inputs).logits[0].detach().numpy()


def test_a_mixed_batch_scores_as_the_plain_model_scores_each_text(victim, folder):
    texts = ["a good film", "", "the film is bad. " * 20, "a bad film", "🎬 café"]
    assert victim.labels == ["neg", "pos"]
    np.testing.assert_allclose(victim.logits(texts), [plain_logits(folder, text) for text in texts], atol=1e-5)
    assert victim.logits([]).shape == (0, 2)


def test_a_sentence_pair_is_read_as_two_segments_without_the_names(victim, folder):
    pair = "Premise: a good film\nHypothesis: the plot is bad"
    np.testing.assert_allclose(
        victim.logits([pair])[0], plain_logits(folder, "a good film", "the plot is bad"), atol=1e-5
    )
    _, gradient = victim.probe(SplitText(pair)).gradient(Goal(0), {})
    assert gradient.any(axis=1).tolist() == [False, True, True, True, False, True, True, True, True]
    review = "Pros: a good film\nCons: the plot is bad"
    np.testing.assert_allclose(victim.logits([review])[0], plain_logits(folder, review), atol=1e-5)


def test_a_success_flips_the_plain_model(victim, folder, recipe):
    result = Attack(victim, recipe).run("The film is GOOD.", "pos")
    assert result.adversarial == "The film is FINE."
    assert plain_logits(folder, result.adversarial).argmax() == 0


def test_words_past_the_window_are_not_edited(victim, recipe):
    probe = victim.probe(SplitText("good, " * 30))
    assert probe.visible_words == (WINDOW - 2) // 2
    assert set(Attack(victim, recipe).swaps(probe).positions) == set(range(probe.visible_words))


@pytest.mark.parametrize("most_packed", [0, 10**9], ids=["too large to pack", "packed"])
def test_the_search_runs_in_bfloat16_and_leaves_the_plain_model_exact(folder, monkeypatch, most_packed):
    if most_packed and not pretrained.has_bfloat16("cpu"):
        pytest.skip("only a processor with bfloat16 can pack it")
    monkeypatch.setattr(pretrained, "_MOST_PACKED", most_packed)
    monkeypatch.setattr(pretrained, "has_bfloat16", lambda device: True)
    victim, text = load_victim(str(folder)), "the film is good."
    quick = victim.probe(SplitText(text)).variants([{}])[0]
    exact = victim.logits([text])[0]
    assert 0 < np.abs(quick - exact).max() < 0.05
    np.testing.assert_allclose(exact, plain_logits(folder, text), atol=1e-6)


def test_packed_weights_change_neither_logits_nor_gradients(folder, monkeypatch):
    monkeypatch.setattr(pretrained, "has_bfloat16", lambda device: False)
    victim, text = load_victim(str(folder)), SplitText("the film is good.")
    probe = victim.probe(text)
    np.testing.assert_allclose(probe.original(), plain_logits(folder, text.string), atol=1e-6)
    _, gradient = probe.gradient(Goal(0), {})
    victim.pretrained.quick = victim.pretrained.model
    np.testing.assert_allclose(gradient, probe.gradient(Goal(0), {})[1], atol=1e-6)


def test_a_gradient_reuses_the_last_pass_only_for_the_same_variant(victim):
    text = SplitText("the film is good.")
    for scored in ({3: "bad"}, {1: "plots"}):
        probe = victim.probe(text)
        probe.variants([scored])
        fresh = victim.probe(text).gradient(Goal(0), {3: "bad"})
        np.testing.assert_array_equal(probe.gradient(Goal(0), {3: "bad"})[1], fresh[1])


def test_a_flip_that_only_the_quick_model_sees_is_no_success(folder, recipe):
    victim = load_victim(str(folder))
    victim.pretrained.quick = load_victim(str(folder)).pretrained.model
    victim.pretrained.quick.classifier.bias += torch.tensor([-100, 100])
    result = Attack(victim, recipe).run("a bad film", "neg")
    assert (result.outcome, result.queries) == ("failed", 2)


def test_the_gradient_predicts_a_small_shift_of_each_word(folder, monkeypatch):
    monkeypatch.setattr(pretrained, "has_bfloat16", lambda device: False)
    probe = load_victim(str(folder)).probe(SplitText("<i>The</i> film, is goodly!"))
    changes = {0: "a", 1: "plots"}  # of other lengths, and of two tokens
    _, gradient = probe.gradient(Goal(1), changes)
    for at, slope in enumerate(gradient):
        shift = np.zeros_like(gradient)
        shift[at] = 2e-3 * slope / np.linalg.norm(slope)
        rise = probe.gradient(Goal(1), changes, shift)[0] - probe.gradient(Goal(1), changes, -shift)[0]
        assert rise == pytest.approx(2 * shift[at] @ slope, rel=0.1, abs=2e-6)


@given(st.lists(st.sampled_from(["good", "É", "e\u0301", "<br />", "&amp;", "🎬", " ", "\n", "[SEP]", "'s", "ß"])))
def test_any_text_has_a_gradient_for_its_visible_words_alone(victim, parts):
    text = SplitText("".join(parts))
    probe = victim.probe(text)
    _, gradient = probe.gradient(Goal(0), {})
    assert len(gradient) == len(text)
    assert np.isfinite(gradient).all()
    assert not gradient[probe.visible_words :].any()


def test_a_hidden_word_is_the_unknown_token_whatever_its_case(victim):
    hidden = victim.probe(SplitText("Good film")).variants([{0: victim.unknown_word}])
    np.testing.assert_array_equal(hidden, victim.probe(SplitText("zzz film")).variants([{}]))


def test_the_victims_vocabulary_holds_whole_words_only(victim):
    vectors = victim.word_vectors()
    assert set(vectors.words) == {word for text in TEXTS for word in SplitText(text).words}
    np.testing.assert_array_equal(vectors.embed(["good"]), victim.embed(["good"]))


def test_the_fingerprint_follows_the_weights_and_not_the_folder(victim, copied):
    assert load_victim(str(copied)).fingerprint == victim.fingerprint
    tiny_classifier(copied, list(TEXTS), list(TEXTS.values()), WINDOW, steps=1)
    assert load_victim(str(copied)).fingerprint != victim.fingerprint


@pytest.mark.parametrize(
    ("config", "has_gradients"),
    [
        (transformers.GPT2Config(n_embd=8, n_layer=1, n_head=1), True),  # has no padding token
        (transformers.RobertaConfig(hidden_size=8, num_hidden_layers=1, num_attention_heads=1), True),
        (transformers.LongformerConfig(**SMALL, attention_window=16), True),
        (transformers.BartConfig(d_model=16, encoder_layers=1, decoder_layers=1, eos_token_id=3), False),
    ],
    ids=["gpt2", "roberta", "longformer", "bart"],
)
def test_other_architectures_can_be_attacked(tmp_path, recipe, config, has_gradients):
    tokenizer = tiny_tokenizer(TEXTS)
    tokenizer.model_input_names = tokenizer.init_kwargs["model_input_names"] = ["input_ids", "attention_mask"]
    config.vocab_size = len(tokenizer)
    victim = load_victim(
        str(saved(tmp_path, transformers.AutoModelForSequenceClassification.from_config(config), tokenizer))
    )
    result = Attack(victim, recipe).run("a good film, a good film")
    assert (victim.gives is Gives.GRADIENTS, result.error) == (has_gradients, "")
    assert result.queries > 1
    if has_gradients:
        assert victim.probe(SplitText("a good film")).gradient(Goal(0), {})[1].any(axis=1).all()


@pytest.mark.parametrize(
    ("config", "stated", "window"),
    [
        (transformers.RobertaConfig(**SMALL, max_position_embeddings=514), int(1e30), 512),
        (transformers.RobertaConfig(**SMALL, max_position_embeddings=514), 514, 512),
        (transformers.RobertaConfig(**SMALL, max_position_embeddings=130), int(1e30), 128),
        (transformers.BertConfig(**SMALL, max_position_embeddings=1024), int(1e30), 1024),
        (transformers.LongformerConfig(**SMALL, max_position_embeddings=1026, attention_window=16), int(1e30), 1024),
    ],
)
def test_a_long_text_is_read_as_far_as_the_model_can(tmp_path, config, stated, window):
    tokenizer = tiny_tokenizer(TEXTS)
    tokenizer.model_max_length = stated
    config.vocab_size = len(tokenizer)
    model = transformers.AutoModelForSequenceClassification.from_config(config)
    victim, text = load_victim(str(saved(tmp_path, model, tokenizer))), "good " * 1500
    assert victim.probe(SplitText(text)).visible_words == window - 2
    assert np.isfinite(victim.logits([text])).all()


@pytest.mark.parametrize(
    ("kind", "settings", "message"),
    [
        (transformers.BertForMaskedLM, {}, "no trained head"),
        (transformers.BertForTokenClassification, {}, "no trained head"),
        (transformers.BertForSequenceClassification, {"num_labels": 1}, "one class a text"),
        (transformers.BertForSequenceClassification, {"problem_type": "multi_label_classification"}, "one class"),
    ],
)
def test_a_model_for_another_task_is_refused(tmp_path, kind, settings, message):
    tokenizer = tiny_tokenizer(TEXTS)
    with pytest.raises(InputError, match=message):
        load_victim(str(saved(tmp_path, tiny_bert(kind, tokenizer, **settings), tokenizer)))


def test_pickled_weights_are_refused(victim, copied):
    (copied / "model.safetensors").unlink()
    torch.save(victim.pretrained.model.state_dict(), copied / "pytorch_model.bin")
    with pytest.raises(InputError, match="pickles"):
        load_victim(str(copied))


def test_a_pickle_that_an_index_names_is_never_opened(victim, copied, monkeypatch):
    (copied / "model.safetensors").rename(copied / "model-1-of-1.safetensors")
    weights = victim.pretrained.model.state_dict()
    torch.save(weights, copied / "part.bin")
    index = {"metadata": {}, "weight_map": dict.fromkeys(weights, "part.bin")}
    (copied / "model.safetensors.index.json").write_text(json.dumps(index))
    monkeypatch.delattr(torch, "load")
    np.testing.assert_array_equal(load_victim(str(copied)).logits(["good"]), victim.logits(["good"]))


def test_weights_may_lie_in_several_files(victim, copied):
    (copied / "model.safetensors").unlink()
    victim.pretrained.model.save_pretrained(copied, max_shard_size="10KB")
    assert len(list(copied.glob("*.safetensors"))) > 1
    np.testing.assert_array_equal(load_victim(str(copied)).logits(["good"]), victim.logits(["good"]))


def test_a_models_own_code_is_never_run(copied, tmp_path):
    (copied / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = {"AutoConfig": "own.Config", "AutoModelForSequenceClassification": "own.Model"}
    (copied / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": classes}))
    with pytest.raises(InputError, match="code of its own"):
        load_victim(str(copied))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(("lost", "message"), [("tokenizer*", "tokenizer"), ("config.json", "no config.json")])
def test_a_folder_that_lacks_a_part_is_refused(copied, lost, message):
    for path in copied.glob(lost):
        path.unlink()
    with pytest.raises(InputError, match=message):
        load_victim(str(copied))


def test_damaged_weights_are_refused(copied):
    (copied / "model.safetensors").write_text("version 1 of a pointer to large files")
    with pytest.raises(InputError, match="Cannot load"):
        load_victim(str(copied))


def test_a_mistyped_folder_or_name_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="no folder"):
        load_victim(str(tmp_path / "missing"))
    with pytest.raises(InputError, match="Check the spelling") as refusal:
        load_victim("imdb_cnn")
    assert refusal.value.field == "victim"


def test_without_the_extra_the_message_says_what_to_install(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(InputError, match="pip install"):
        load_victim(str(folder))
