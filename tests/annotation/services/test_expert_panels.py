"""Two to five named annotators: what they are dealt, and what they may correct."""

from collections import Counter
from datetime import timedelta
from random import Random

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from annotation.design.builder import StudyBuilder
from annotation.design.plan import plan_study
from annotation.models import Kind, Page, Progress
from annotation.reports.agreement import expert_report
from annotation.services import pool, studies
from annotation.services.corrections import correct, correctable_steps
from annotation.services.progress import tally
from annotation.services.simulation import simulate
from attacks.errors import InputError
from tests.annotation.factories import annotators_of, answer, current_step, make_draft, make_run, make_runs, open_panel
from tests.annotation.tasks import LINEUP, SIMILARITY

pytestmark = [pytest.mark.django_db, pytest.mark.database]


def test_any_panel_is_dealt_even_lists_with_its_overlap_and_no_blind_source_twice():
    runs, random = make_runs(60), Random(0)
    for _ in range(25):
        people = random.randint(2, 5)
        design = {"answers_per_item": random.randint(1, people), "overlap_percent": random.choice([0, 30, 75, 100])}
        design["per_volunteer"] = {name: random.randint(6, 13) for name in ("lineup", "label", "pair", "similarity")}
        study = make_draft(runs, "experts", annotators=list("ABCDE"[:people]), texts_per_method=20, **design)
        hands = StudyBuilder(plan_study(study)).hands()

        rated = Counter(card.item for hand in hands for card in hand if card.task == SIMILARITY.code)
        common = 20 * study.overlap_percent // 100 * 3
        assert sorted(rated.values()) == [study.answers_per_item] * (60 - common) + [people] * common
        assert len(hands) == people
        for hand in hands:
            assert len({card.source for card in hand}) == len(hand)
            for task in study.tasks:
                counts = [sum(card[:2] == (task.code, method) for card in hand) for method in range(3)]
                assert max(counts) - min(counts) <= 1


@pytest.mark.parametrize("sources", [52, 17, 6])
def test_the_template_shrinks_to_the_sources_that_there_are_and_says_so(sources):
    runs = make_runs(sources, success=1)
    runs.append(make_run(runs[0].dataset, "weak", ["Another text.", *[None] * (sources - 1)]))

    plan = plan_study(make_draft(runs, "experts"))

    assert f"Only {sources} sources were flipped by every method except “weak”, so" in " ".join(plan.notes)
    for hand in StudyBuilder(plan).hands():
        blind = [card.source for card in hand if card.task != SIMILARITY.code]
        assert sources - 4 <= len(blind) == len(set(blind)) <= sources


@pytest.mark.parametrize(
    ("sources", "counts", "reason"),
    [(1, {"lineup": 36, "label": 24}, "Only 1 source was .* too few for"), (30, {"lineup": 1}, "Raise its count")],
)
def test_a_task_that_cannot_show_every_method_is_refused(sources, counts, reason):
    with pytest.raises(InputError, match=reason):
        plan_study(make_draft(make_runs(sources, success=1), "experts", per_volunteer=counts))


def test_three_people_each_get_300_texts_of_each_of_three_methods():
    study = open_panel(make_runs(400), texts_per_method=300, overlap_percent=100)
    for annotator in annotators_of(study):
        methods = annotator.steps.filter(task=SIMILARITY.code, item__kind=Kind.DATA).values_list("item__method")
        assert list(Counter(methods).values()) == [300] * 3
    assert studies.update_study(study, name="Renamed").per_volunteer["similarity"] == 900


def test_places_never_lapse():
    study = open_panel()
    first, *_ = annotators_of(study, now=timezone.now() - timedelta(days=30))
    assert not pool.overdue(study, timezone.now())
    assert not pool.next_list(study, timezone.now())
    assert answer(first).progress == Progress.FINISHED


def test_blind_answers_close_at_the_first_page_with_edits_and_all_at_handing_in():
    annotator, *_ = annotators_of(open_panel())
    while current_step(annotator).task == LINEUP.code:
        answer(annotator, 1)
    blind = correctable_steps(annotator).first()
    correct(annotator, blind, given=[["2"]])
    assert annotator.answers.get(position=blind.position).choice == 2

    answer(annotator, 1)  # past the instructions
    with pytest.raises(InputError, match="no longer"):
        correct(annotator, blind, given=[["1"]])
    while current_step(annotator).page != Page.HAND_IN:
        answer(annotator, 1)
    assert {step.task for step in correctable_steps(annotator)} == {SIMILARITY.code}
    assert not correctable_steps(answer(annotator))


def test_the_list_of_answers_does_not_say_which_were_right(client):
    counts = {"label": 4, "marking": 4}
    annotator, *_ = annotators_of(open_panel(per_volunteer=counts))
    answer(annotator, annotator.length - 1)
    page = client.get(f"/v/{annotator.token}/answers/").text
    assert page.count("Change page") == 8
    assert not [word for word in ("(right)", "(wrong)", "greedy", "global") if word in page]


def test_agreement_and_disagreements_follow_a_correction():
    study = open_panel(per_volunteer={"similarity": 1})
    people = annotators_of(study)
    for annotator in people:
        answer(annotator, annotator.length - 1, choose=lambda step: step.item and 1 + step.item.source % 2)
    assert {(pair["items"], pair["same"], pair["alpha"]) for pair in expert_report(study)["pairs"]} == {(6, 1, 1)}

    step = correctable_steps(people[2]).first()
    correct(people[2], step, given=[["5"]])

    report = expert_report(study)
    assert [(pair["a"], pair["b"], pair["same"]) for pair in report["pairs"]] == [
        ("A", "B", 1),
        ("A", "C", 5 / 6),
        ("B", "C", 5 / 6),
    ]
    assert [found["item"] for found in report["disagreements"]] == [step.item_id]
    assert tally(study).complete


def test_a_panel_can_be_simulated_and_its_copy_copied():
    copy = simulate(open_panel())
    assert tally(copy).complete
    assert len(expert_report(copy)["annotators"]) == len(studies.copy_study(copy).annotators) == 3


@pytest.mark.parametrize(
    "setting",
    [
        {"annotators": ["A"]},
        {"annotators": ["A", "a"]},
        {"annotators": list("ABCDEF")},
        {"answers_per_item": 4},
        {"entry": "link"},
        {"instructed_checks": 1},
    ],
)
def test_a_setting_that_does_not_fit_a_panel_is_named(setting):
    with pytest.raises(ValidationError) as refusal:
        make_draft(make_runs(5), "experts", **setting)
    assert refusal.value.error_dict.keys() == setting.keys()
