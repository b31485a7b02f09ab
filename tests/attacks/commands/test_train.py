import json

import pytest
from django.core.management import CommandError, call_command

from attacks.models import Run, Status
from attacks.services.runs import start_runs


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
