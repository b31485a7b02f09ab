import io
import json
import math
from statistics import fmean

import pytest
from django.core.management import CommandError, call_command

from annotation.design.simulated_raters import SimulatedRaters
from annotation.models import State, Study
from annotation.reports.studies import study_report
from annotation.services.progress import sweep
from annotation.services.simulation import simulate
from tests.annotation.factories import make_draft, open_study
from tests.annotation.rules import broken_rules
from tests.annotation.tasks import LINEUP, SIMILARITY


def command(*arguments):
    output = io.StringIO()
    call_command("simulate", *arguments, stdout=output)
    return output.getvalue()


@pytest.mark.parametrize(("task", "mean"), [(SIMILARITY, 3.7), (LINEUP, 0.3)])
def test_the_crowds_long_run_mean_is_the_true_effect(task, mean):
    crowd = SimulatedRaters({task.key: {"cv": mean}}, seed=0)

    scale = task.measures[0].scale
    values = [scale.low + crowd.draw(task, rater=n, source=n, method="cv")(scale.width) for n in range(10_000)]

    assert fmean(values) == pytest.approx(mean, abs=0.02 * math.sqrt(scale.width))  # four standard errors


@pytest.mark.parametrize("mean", [0, 0.3, 1])
def test_the_crowd_draws_from_any_number_of_changed_words(mean):
    crowd = SimulatedRaters({LINEUP.key: {"cv": mean}}, seed=0)
    assert crowd.draw(LINEUP, rater=1, source=1, method="cv")(5000) == pytest.approx(5000 * mean, rel=0.1)


def test_a_simulation_fills_a_marked_copy_by_the_rules_and_leaves_the_study_alone(db, client, monkeypatch):
    monkeypatch.setattr("annotation.services.simulation.DROP_OUT", 0.3)  # so that someone leaves, whatever the seed
    study = open_study()

    copy = simulate(study)

    assert (copy.simulated, copy.state, study.volunteers.count()) == (True, State.CLOSED, 0)
    assert broken_rules(copy, full=True) == []
    assert copy.volunteers.filter(progress="lapsed").exists()
    assert "simulated study" in client.get(f"/s/{copy.token}/").text
    swept = simulate(study, report=lambda done, total: sweep())
    first, again = (list(each.answers.order_by("pk").values_list("source", "choice")) for each in (copy, swept))
    assert first == again


def test_the_command_takes_true_effects_and_repeats_itself_for_a_seed(db):
    make_draft(texts_per_method=14)

    first, second = (json.loads(command("A study", "--similarity", "1", "3", "5", "--json")) for _ in range(2))

    assert first["effects"]["similarity"] == {"greedy": 1, "global": 3, "cv": 5}
    answers = [Study.objects.get(pk=each["study"]).answers.order_by("pk") for each in (first, second)]
    assert set(
        answers[0].filter(method__name="cv", question=SIMILARITY.code, place__isnull=False).values_list("value")
    ) == {(5,)}
    assert list(answers[0].values_list("source", "value")) == list(answers[1].values_list("source", "value"))


def test_the_command_explains_what_it_cannot_do(db):
    with pytest.raises(CommandError, match="no study yet"):
        command()
    make_draft()
    for arguments, message in [(["B"], "“A study”"), (["--lineup", "2"], "from 0 to 1"), (["--pair", "1"], "no pair")]:
        with pytest.raises(CommandError, match=message):
            command(*arguments)
    assert Study.objects.count() == 1


def test_the_command_counts_the_answers_as_the_results_do(db):
    make_draft(texts_per_method=4, per_volunteer={"similarity": 3}, answers_per_item=1)
    said = command()
    assert f"The results count {study_report(Study.objects.latest('pk'))['counts']['answers']} answers" in said
