"""Adding volunteers, texts or a method to a launched study."""

from dataclasses import asdict

import pytest
from django.test import Client

from annotation.design.plan import plan_study
from annotation.models import Answer, Kind, State
from annotation.reports.paragraph import methods_paragraph
from annotation.reports.studies import FOLLOW_UP, study_report
from annotation.reports.waves import PooledWaves, series_report
from annotation.services import studies
from annotation.services.deletion import delete_study
from annotation.services.joining import TookPart
from annotation.services.launching import launch
from annotation.services.waves import draft_wave
from attacks.engine.recipes import Recipe
from attacks.errors import InputError, WrongState
from tests.annotation.factories import annotators_of, answer, arrive, fill, make_runs, open_panel, open_study
from tests.annotation.pages import Page
from tests.annotation.rules import broken_rules

pytestmark = [pytest.mark.django_db, pytest.mark.database]

SMALL = {"per_volunteer": {"similarity": 6}, "texts_per_method": 12, "answers_per_item": 1, "practice": False}


def next_wave(study, **settings):
    wave = draft_wave(study, **settings)
    launch(wave, wait=True)
    return wave


def texts_of(study):
    return set(study.items.filter(kind=Kind.DATA).values_list("digest", "method__name"))


def digests_of(study, **facts):
    return set(study.items.filter(**facts).values_list("digest", flat=True))


def test_more_volunteers_judge_the_same_texts_and_no_answer_is_touched():
    pilot = fill(open_study(**SMALL))
    before, alone = list(Answer.objects.values()), study_report(pilot)["counts"]

    wave = fill(next_wave(pilot))

    assert list(pilot.answers.values()) == before
    assert texts_of(wave) == texts_of(pilot)
    assert not broken_rules(wave, full=True)
    pooled = PooledWaves(pilot).report()
    assert pooled["counts"] == alone | {"answers": 2 * alone["answers"], "raters": 2 * alone["raters"]}
    assert pooled["tasks"]["similarity"]["alpha"] is not None  # only across waves is an item rated twice


def test_a_new_method_lines_up_with_the_others_by_source_and_name():
    first, *others = make_runs()
    pilot = open_study(others, **SMALL)
    wave = next_wave(pilot, runs=[first, *others])  # so that every method's place differs between the waves
    rating = {"greedy": 1, "global": 3, "cv": 5}
    for study in (pilot, wave):
        for _ in range(study.planned_volunteers):
            answer(arrive(study), choose=lambda s: s.item and (s.item.accepted or [rating[s.item.method_name]])[0])

    pooled = PooledWaves(pilot).report()

    assert {name: each["mean"] for name, each in pooled["tasks"]["similarity"]["methods"].items()} == rating
    assert pooled["counts"]["sources"] == len(digests_of(pilot, kind=Kind.DATA) | digests_of(wave, kind=Kind.DATA))
    assert pooled["attacks"] == study_report(wave)["attacks"]
    flipped = set(first.examples.filter(outcome="successful").values_list("text__digest", flat=True))
    assert digests_of(pilot, shared=True) & flipped <= digests_of(wave)


def test_a_method_keeps_its_name_and_cannot_be_dropped():
    runs, again = make_runs(), make_runs(120)
    pilot = open_study(runs, **SMALL)
    with pytest.raises(InputError, match="keeps every method"):
        plan_study(draft_wave(pilot, runs=runs[1:]))
    for chosen in (again, [*runs, again[0]]):
        names = [method.name for method in plan_study(draft_wave(pilot, runs=chosen)).methods]
        assert names[:3] == ["greedy", "global", "cv"]
        assert len(set(names)) == len(chosen)


@pytest.mark.parametrize("record", [{}, {"recipe": asdict(Recipe())}, {"victim_fingerprint": "same"}])
def test_an_import_that_may_be_another_attack_counts_as_an_earlier_one_only_if_named_so(record):
    runs, (again, *_) = (make_runs(size, imported=True, **record) for size in (90, 120))
    pilot = open_study(runs, **SMALL)
    with pytest.raises(InputError, match="vouch for it by renaming it “greedy”"):
        plan_study(draft_wave(pilot, runs=[again, *runs[1:]]))
    again.name = "greedy"
    again.save()
    assert {method.name for method in plan_study(draft_wave(pilot, runs=[again, *runs[1:]])).methods} == {
        "greedy",
        "global",
        "cv",
    }


def test_another_model_under_the_same_name_is_not_the_same_victim():
    pilot = open_study(make_runs(victim_fingerprint="first"), **SMALL)
    plan_study(draft_wave(pilot, runs=make_runs(120, victim_fingerprint="first")))
    with pytest.raises(InputError, match="keeps every method"):
        plan_study(draft_wave(pilot, runs=make_runs(120, victim_fingerprint="second")))


def test_a_method_that_goes_by_its_runs_name_may_give_way_to_a_larger_run():
    first, larger = (make_runs(size, methods=["best-first"] * 2) for size in (90, 120))
    for number, run in enumerate(first + larger):
        run.name, run.recipe = f"run {number}", asdict(Recipe(edits=["synonyms", "typos"][number % 2]))
        run.save()
    plan = plan_study(draft_wave(open_study(first, **SMALL), runs=[first[0], larger[1]]))
    assert [method.name for method in plan.methods] == ["run 0", "run 1"]


def test_a_run_with_another_table_of_synonyms_is_not_the_same_method():
    pilot, again = open_study(make_runs(), **SMALL), make_runs(120)
    again[0].lexicon_version = "newer"
    again[0].save()
    with pytest.raises(InputError, match="For “greedy”, tick the run “greedy on"):
        plan_study(draft_wave(pilot, runs=again))


def test_whoever_returns_gets_only_new_texts_and_counts_once():
    pilot = open_study(**SMALL, entry="panel", exit_completed="DONE")
    answer(arrive(pilot, panel_id="p1"))
    with pytest.raises(TookPart):
        arrive(next_wave(pilot), panel_id="p1")

    fresh = next_wave(pilot, new_texts=True)
    answer(arrive(fresh, panel_id="p1"))

    assert not digests_of(fresh) & digests_of(pilot)
    pooled = PooledWaves(pilot)
    assert pooled.report()["counts"]["raters"] == 1
    assert {row["rater"] for row in pooled.answer_rows().dicts()} == {"W1-V001"}


def test_a_browser_is_known_in_either_direction_until_it_is_cleared():
    pilot, client = open_study(**SMALL), Client()
    later, earlier = f"/s/{next_wave(pilot).token}/", f"/s/{pilot.token}/"
    client.post(later, Page(client.get(later).text).fields | {"consent": "yes"})
    del client.cookies["volunteer"]  # which a browser sends only to the link that set it
    for reply in (client.get(earlier), client.post(earlier, {"consent": "yes"})):
        assert "taken part already" in reply.text
    assert "I agree" in client.post(earlier, {"forget": ""}, follow=True).text
    assert not pilot.volunteers.exists()


def test_annotators_return_by_name_and_only_to_new_texts():
    pilot = open_panel()
    first = annotators_of(pilot)
    with pytest.raises(InputError, match="has met these texts"):
        plan_study(draft_wave(pilot))
    wave = next_wave(pilot, new_texts=True, annotators=["c", "D"])
    assert [each.person for each in annotators_of(wave)] == [first[2].pk, None]


@pytest.mark.parametrize(
    "setting", [{"consent": "Other"}, {"questions": {"similarity": "Other?"}}, {"highlight": False}]
)
def test_the_wording_stays_frozen(setting):
    with pytest.raises(WrongState, match="keeps the wording"):
        studies.update_study(draft_wave(open_study(**SMALL)), **setting)


def test_pooled_waves_close_together_and_a_later_one_is_a_follow_up():
    pilot = fill(open_study(**SMALL))
    second = next_wave(pilot)
    third = draft_wave(pilot)  # before the p-values are shown, but launched after
    studies.close(second)
    pilot.refresh_from_db()
    closed = PooledWaves(pilot).report()

    launch(third, wait=True)
    fill(third)

    series = series_report(pilot)
    assert (pilot.state, third.state) == (State.CLOSED, State.OPEN)
    assert series["pooled"] == closed
    assert [(wave["title"], wave["pooled"]) for wave in series["waves"]][1:] == [
        ("Wave 2", True),
        ("Wave 3, a follow-up", False),
    ]
    delete_study(pilot)
    assert FOLLOW_UP in methods_paragraph(third, study_report(third))
