import json

import pytest
from django.core.management import CommandError, call_command

from attacks.models import Run, Status
from attacks.services.loading import load_cnn
from attacks.services.runs import start_runs
from tests.annotation.factories import make_run


def test_a_trained_victim_is_attacked_only_on_the_texts_held_out(dataset, work_jobs, capsys):
    call_command("train", "reviews", "--name=mine", "--epochs=1", "--json")
    assert json.loads(capsys.readouterr().out)["labels"] == ["neg", "pos"]
    start_runs(dataset=dataset, methods=["greedy"], victim="mine")
    work_jobs()
    run = Run.objects.get()
    assert (run.status, run.training_texts_left_out, run.examples.count()) == (Status.DONE, 32, 8)


@pytest.mark.parametrize(("name", "message"), [("imdb-cnn", "already a victim"), ("a/b", "letters, numbers")])
def test_a_name_that_cannot_be_used_is_refused_before_training(dataset, name, message):
    with pytest.raises(CommandError, match=message):
        call_command("train", "reviews", f"--name={name}")


@pytest.mark.parametrize("option", ["--harden-from-run=", "--harden-from-study="])
def test_an_empty_name_to_harden_from_does_not_train_a_plain_victim(dataset, option):
    with pytest.raises(CommandError, match=r"Name one of these|no study"):
        call_command("train", "reviews", "--name=hard", option)


def train(capsys, *arguments):
    call_command("train", "reviews", "--json", *map(str, arguments))
    return json.loads(capsys.readouterr().out)


def test_hardening_keeps_the_split_and_attacks_both_victims_afresh(dataset, capsys):
    report = train(capsys, "--name=hard", "--harden", "--epochs=1", "--attacked-texts=3")["hardening"]
    plain, hardened = map(load_cnn, ["hard-plain", "hard"])
    assert plain.training_digests == hardened.training_digests
    assert (report["accuracy_after"]["of"], report["accuracy_after"]["mean"]) == (8, hardened.accuracy)
    runs = [Run.objects.get(pk=each[when]["run"]) for each in report["attacks"] for when in ("before", "after")]
    assert [run.victim_fingerprint for run in runs] == [plain.fingerprint, hardened.fingerprint] * 2
    assert [run.recipe["lexicon"] == "victim" for run in runs] == [False, False, True, True]
    assert runs[-1].name == "best-first against hard, with the victim lexicon"
    assert {(run.status, run.training_texts_left_out) for run in runs} == {(Status.DONE, 32)}


def test_a_run_on_held_out_texts_hardens_only_a_victim_with_another_split(dataset, capsys):
    train(capsys, "--name=mine", "--epochs=1")
    cnn = load_cnn("mine")
    texts = dataset.texts.order_by("pk")
    variants = [None if cnn.trained_on(text.digest) else f"{text.body} Indeed." for text in texts]
    run = make_run(dataset, "theirs", variants)
    with pytest.raises(CommandError, match="None of these 8 variants is of a training text"):
        train(capsys, "--name=hard", "--plain=mine", "--harden-from-run", run.pk)
    report = train(capsys, "--name=hard", "--epochs=1", "--attacked-texts=1", "--harden-from-run", run.pk)["hardening"]
    usable = load_cnn("hard").training_digests - cnn.training_digests
    assert (report["seed"], report["variants"], report["variants_left_out"]) == (1, len(usable), 8 - len(usable))
