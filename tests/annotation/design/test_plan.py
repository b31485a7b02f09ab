import math
from collections import Counter
from itertools import combinations
from statistics import NormalDist, fmean

import pytest
from hypothesis import HealthCheck, given, reject, settings
from hypothesis import strategies as st

from annotation.design.builder import StudyBuilder
from annotation.design.plan import plan_study, sketch_study
from annotation.design.sizing import texts_needed
from annotation.models import Study
from annotation.questions.ready_made import STANDARD
from annotation.questions.tasks import Task
from annotation.reports.studies import study_report
from annotation.services.studies import copy_study, draft, update_study
from attacks.errors import InputError
from attacks.models import Run
from tests.annotation.factories import (
    arrive,
    fill,
    make_dataset,
    make_draft,
    make_run,
    make_runs,
    open_study,
    review,
    variant_of,
)
from tests.annotation.rules import broken_rules
from tests.annotation.tasks import LABEL, SIMILARITY

pytestmark = pytest.mark.django_db


def plan(runs, template="recommended", **settings):
    return plan_study(draft(template, **{"seed": 1} | settings), runs)


def flip(dataset, method, which, number=0, **fields):
    bodies = dataset.texts.order_by("pk").values_list("body", flat=True)
    variants = [variant_of(body, number) if index in which else None for index, body in enumerate(bodies)]
    return make_run(dataset, method, variants, **fields)


def blind_and_rated(planned):
    return list(planned.layout.quotas.values())


def test_the_recommended_design_reads_a_text_once_and_gives_a_fifth_of_the_items_a_second_answer():
    planned = plan(make_runs(220, words=110, success=0.75))
    blind, rated = blind_and_rated(planned)

    assert [[q.key for q in task.questions] for task in planned.layout.quotas] == [
        ["lineup", "label", "naturalness"],
        ["similarity"],
    ]
    assert (planned.minutes <= 10, planned.notes) == (True, [])
    assert planned.answers == 3 * blind.total() + rated.total()
    variants = {version: quota for version, quota in blind.items() if version.method is not None}
    assert variants.keys() < rated.keys()
    assert 2 * sum(variants.values()) == blind.total()  # the rest are originals, whose labels are the baseline
    for quotas in variants, rated:
        assert set(quotas.values()) == {1, 2}
        assert fmean(quotas.values()) == pytest.approx(1.2, abs=0.05)


def test_where_sources_run_short_each_item_gets_more_answers():
    _, rated = blind_and_rated(plan(make_runs(53, success=1)))
    _, exact = blind_and_rated(plan(make_runs(53, success=1), answers_per_item=1))

    assert (len(rated), set(rated.values()), set(exact.values())) == (3 * 50, {3}, {1})
    dataset = make_dataset([review(number) for number in range(130)])
    _, uneven = blind_and_rated(plan([flip(dataset, "a", range(130)), flip(dataset, "b", range(80), 1)]))
    assert uneven.total() == pytest.approx(2 * 150 * 1.2, rel=0.05)


def test_lists_of_texts_of_every_length_keep_to_the_minutes_and_are_even_and_only_the_very_long_are_left_out():
    lengths = [round(175 * math.exp(0.6 * NormalDist().inv_cdf((n + 0.5) / 150))) for n in range(150)] + [3000] * 2
    dataset = make_dataset([review(number, words) for number, words in enumerate(lengths)])
    study = open_study([flip(dataset, "a", range(151)), flip(dataset, "b", range(140), 1)], "recommended")

    assert study.max_words == 1000
    counted = study.methods.values_list("successful", "attempted", "long_successful", "long_attempted")
    assert list(counted) == [(150, 150, 1, 2), (140, 150, 0, 2)]
    lists = [arrive(study).steps.all() for _ in range(study.planned_volunteers)]
    seconds = [steps[0].seconds_left for steps in lists]
    assert 570 < min(seconds) < max(seconds) < 630
    for task in study.tasks:
        dealt = max(sum(step.task == task.code and bool(step.place_id) for step in steps) for steps in lists)
        assert dealt == study.per_volunteer[task.name]
    assert sum(study.per_volunteer.values()) < sum(Study().per_volunteer.values())
    copy = copy_study(study)
    assert (copy.per_volunteer, copy.max_words) == (Study().per_volunteer, None)


def test_counts_that_are_given_are_all_that_is_asked_and_each_has_its_own_page():
    counts = {"lineup": 16, "label": 6, "similarity": 12}

    for study in draft(per_volunteer=counts), update_study(make_draft(template="recommended"), per_volunteer=counts):
        assert [task.name for task in study.tasks] == list(counts)
    assert (len(draft(per_volunteer=counts).questionnaire.questions), draft(per_volunteer=counts).max_minutes) == (
        3,
        None,
    )


def test_the_papers_design_has_five_volunteers_rate_ten_sources_in_every_variant():
    planned = plan(make_runs(), "paper")

    assert planned.volunteers == 5
    assert [part.per_volunteer for part in planned.questions] == [15, 30]
    assert Counter(Counter(v.source for v in planned.layout.quotas[Task.of([SIMILARITY])]).values()) == {3: 10}


@pytest.mark.parametrize("template", ["paper", "experts"])
def test_nobody_is_asked_for_the_modified_text_where_the_original_is_the_one_that_comes_again(template):
    with pytest.raises(InputError, match="detection on another page"):
        plan(make_runs(), template, own_questions=[{"key": "pair", "page": "similarity"}])


def test_any_design_that_is_accepted_deals_into_lists_that_keep_the_rules():
    ample = make_runs(70, methods=("a", "b", "c", "d"), success=0.75)
    uneven = [ample[0], *(flip(ample[0].dataset, f"only {count}", range(count)) for count in (3, 32, 9))]

    @settings(suppress_health_check=list(HealthCheck))
    @given(
        st.dictionaries(st.sampled_from(list(STANDARD)), st.integers(1, 12), min_size=1),
        st.integers(1, 4),
        st.integers(1, 5),
        st.integers(1, 60),
        st.sampled_from([0, 25, 100]),
        st.none() | st.integers(1, 60),
        st.booleans(),
        st.sampled_from([ample, uneven]),
        st.fixed_dictionaries(
            {"overlap_percent": st.sampled_from([0, 20]), "max_minutes": st.none() | st.integers(1, 5)}
        ),
    )
    def check(counts, methods, answers, texts, others, limit, every_variant, runs, more):
        every_variant &= "similarity" in counts
        design = {"per_volunteer": counts, "answers_per_item": answers, "texts_per_method": texts}
        design |= {"other_percent": others, "volunteer_limit": limit, "every_variant": every_variant}
        try:
            planned = plan(runs[:methods], **design, **more)
        except InputError:
            reject()
        hands = StudyBuilder(planned).hands()
        assert len(hands) == planned.volunteers <= (limit or len(hands))
        assert sum(map(len, hands)) == planned.layout.places
        for hand in hands:
            sources = [card.source for card in hand] + [source for _, _, source in planned.checks]
            assert hand
            assert len(set(sources)) == len(sources)
            for task in planned.study.tasks:
                tally = Counter(card.method for card in hand if card.task == task.code)
                assert tally.total() <= planned.study.per_volunteer[task.name]
                assert str(tally.total()) in planned.shares[task].texts.split(" or ")
                totals = Counter(card.method for each in hands for card in each if card.task == task.code)
                for a, b in combinations(range(methods), 2):
                    assert abs(tally[a] - tally[b]) <= 1 or totals[a] != totals[b]
                    assert abs(tally[a] - totals[a] / len(hands)) < 3

    check()


def test_a_limit_on_volunteers_decides_the_number_of_texts():
    planned = plan(make_runs(), "short", texts_per_method=None, volunteer_limit=17)

    assert (planned.volunteers, planned.layout.texts_per_method) == (17, 17)
    assert [round(part.per_volunteer) for part in planned.questions] == [4, 6]  # on sources of their own, to fit


@pytest.mark.parametrize(
    ("sources", "design", "reason"),
    [
        (12, {}, r"\d+ texts, all from different sources, but the study has only"),
        (90, {"volunteer_limit": 5}, r"takes at least \d+ volunteers"),
        (90, {"max_words": 5}, "no successful attack on a text of up to 5 words"),
        (2, {}, "once each check has taken one"),
        (12, {"template": "paper"}, "15 texts from different sources.* Lower the count for Line-up,"),
    ],
)
def test_a_design_that_cannot_be_filled_says_why(sources, design, reason):
    with pytest.raises(InputError, match=reason):
        plan(make_runs(sources), **design)


def test_a_pilot_with_fewer_sources_than_a_list_holds_gets_shorter_lists():
    study = fill(open_study(make_runs(20), "recommended"))
    assert not broken_rules(study, full=True)
    assert "so that nobody meets a source twice" in " ".join(plan(make_runs(20)).notes)


def test_both_strata_are_sampled_and_every_method_gets_as_many_texts():
    dataset = make_dataset([review(number) for number in range(100)])
    runs = [flip(dataset, "weak", range(50)), flip(dataset, "strong", range(90), 1)]

    planned = plan(runs, "short", texts_per_method=40)

    assert Counter((v.method, v.shared) for v in planned.layout.quotas[Task.of([SIMILARITY])]) == {
        (0, True): 40,
        (1, True): 22,
        (1, False): 18,  # in proportion
    }
    assert [(m.successful, m.attempted, m.shared) for m in planned.methods] == [(50, 100, 50), (90, 100, 50)]


@pytest.mark.parametrize("successes", [3, 12, 35])
def test_a_method_with_few_successes_gets_them_all_and_does_not_shrink_the_others(successes):
    runs = make_runs(120, methods=("a", "b"))
    planned = plan([*runs, flip(runs[0].dataset, "weak", range(successes), 2)], texts_per_method=60)

    texts = Counter(version.method for version in planned.layout.quotas[Task.of([SIMILARITY])])
    assert texts == {0: 60, 1: 60, 2: successes}
    assert f"only {successes} successes to draw on, so it gets {successes} texts and not 60." in " ".join(planned.notes)
    assert all(2 in {version.method for version in quotas} for quotas in planned.layout.quotas.values())
    hands = StudyBuilder(planned).hands()
    for method in texts:
        counts = [sum((card.task, card.method) == (SIMILARITY.code, method) for card in hand) for hand in hands]
        assert max(counts) - min(counts) <= 1


@pytest.mark.parametrize("template", ["recommended", "paper"])
def test_a_method_that_gets_nearly_as_many_texts_as_another_is_not_called_short(template):
    dataset = make_dataset([review(number) for number in range(150)])
    runs = [flip(dataset, name, range(count), n) for n, (name, count) in enumerate({"a": 54, "b": 96, "c": 95}.items())]

    short = [note for note in plan(runs, template).notes if "successes" in note]

    assert short == ["“a” has only 54 successes to draw on, so it gets 54 texts and not 93."] * (template != "paper")


@pytest.mark.parametrize("template", ["short", "paper"])
def test_a_scarce_method_gets_its_own_interval_and_the_others_are_still_compared_like_for_like(template):
    runs = make_runs(60, methods=("a", "b"), success=1)
    runs.append(flip(runs[0].dataset, "weak", range(3), 2))
    report = study_report(fill(open_study(runs, template, texts_per_method=12, answers_per_item=3)))

    result = report["tasks"]["similarity"]
    assert all(gap["shared"] for gap in result["comparisons"] if "weak" not in (gap["a"], gap["b"]))
    assert [result["methods"][name]["sources"] for name in ("a", "b", "weak")] == [12, 12, 3]
    assert result["methods"]["weak"]["low"] < result["methods"]["weak"]["high"]
    assert "(a and weak; b and weak) share fewer than 10" in report["warnings"][-1]


def test_an_expert_panel_rates_all_the_texts_of_a_scarce_method():
    runs = make_runs(120, methods=("a", "b"), success=1)
    planned = plan([*runs, flip(runs[0].dataset, "weak", range(3), 2)], "experts")

    assert Counter(v.method for v in planned.layout.quotas[Task.of([SIMILARITY])]) == {0: 100, 1: 100, 2: 3}
    assert sum(map(len, StudyBuilder(planned).hands())) == planned.layout.places


def test_counts_keep_to_the_length_limit_and_are_unknown_for_an_import_of_successes():
    dataset = make_dataset([review(number, words=20 if number % 2 else 200) for number in range(100)])
    runs = [flip(dataset, "ours", range(60)), flip(dataset, "theirs", range(100), successes_only=True)]

    planned = plan(runs, "short", max_words=150)

    assert [(m.successful, m.attempted, m.long_successful) for m in planned.methods] == [(30, 50, 30), (50, None, 50)]
    assert any("leaves out successes: 30 of “ours”, 50 of “theirs”" in note for note in planned.notes)
    assert [(m.successful, m.long_attempted) for m in plan(runs, "short").methods] == [(60, 0), (100, 0)]


def test_runs_on_two_data_sets_line_up_by_source_and_are_shown_in_the_form_that_they_agree_on():
    bodies = [review(number) for number in range(40)]
    lower = [body.lower().replace(".", " .") for body in reversed(bodies)]
    ours = flip(make_dataset(bodies), "ours", range(40))
    theirs = make_run(make_dataset(lower), "theirs", [body.replace("still", "yet") for body in lower], imported=True)

    planned = plan([ours, theirs], "short")

    assert planned.methods[0].shared == 40
    assert planned.form == (True, True)
    assert plan([ours, flip(make_dataset(bodies), "same", range(40), imported=True)], "short").form == (False, False)


def test_an_uncased_run_makes_all_texts_lower_case_and_one_without_punctuation_is_refused():
    bodies = [review(number) for number in range(80)]
    ours = flip(make_dataset(bodies[:40]), "ours", range(40))

    def theirs(copies):
        return make_run(make_dataset(copies), "theirs", [copy.replace("still", "yet") for copy in copies])

    apart = plan([ours, theirs([body.lower() for body in bodies[40:]])], "short")
    assert apart.form == (True, False)
    assert "not quite like for like" in apart.notes[-1]
    with pytest.raises(InputError, match="“ours” and “theirs” attacked copies"):
        plan([ours, theirs([body.lower().replace(".", "") for body in bodies[:40]])], "short")


def test_different_victims_are_named_even_when_one_was_trained_again():
    runs = make_runs()
    for run, fingerprint in zip(runs, ["aaaa", "aaaa", "bbbb"], strict=True):
        run.victim_fingerprint = fingerprint

    planned = plan(runs)

    assert [method.victim for method in planned.methods] == ["imdb-cnn (aaaa)", "imdb-cnn (aaaa)", "imdb-cnn (bbbb)"]
    assert "different victims" in planned.notes[0]


def test_methods_get_names_of_their_own_and_none_is_called_original():
    make_runs(methods=("ga", "ga", "original"))
    Run.objects.filter(method="ga").update(name="twice")

    assert [method.name for method in plan(list(Run.objects.all())).methods] == ["twice", "twice (2)", "original (2)"]


@pytest.mark.parametrize(("labels", "reason"), [([""], "not known"), (["0", "1"], "“0” means"), (["a"], "have 1")])
def test_the_label_task_is_left_out_where_people_could_not_do_it(labels, reason):
    run = flip(make_dataset([review(number) for number in range(80)], labels), "greedy", range(80))

    planned = plan([run])

    assert LABEL.key not in [part.question.key for part in planned.questions]
    assert reason in planned.notes[0]
    if labels == ["0", "1"]:
        assert plan([run], class_names={"0": "Bad", "1": "Good"}).labels == ["0", "1"]


def test_the_forms_sketch_reads_only_the_start_of_a_large_run_unless_that_is_too_little(monkeypatch):
    monkeypatch.setattr("annotation.design.plan.EXAMPLES_FOR_A_SKETCH", 70)
    runs = make_runs(100, success=1)

    ample, scant = (sketch_study(draft("short", texts_per_method=texts), runs) for texts in (30, 40))

    assert (ample.methods[0].attempted, scant.methods[0].attempted) == (70, 100)
    assert ("first 70 examples" in ample.notes[-1], scant.notes) == (True, [])


def test_the_size_that_the_planner_asks_for_finds_the_difference():
    runs = make_runs(400, success=0.8)

    needed = texts_needed(plan(runs), 0.35)
    larger = plan(runs, texts_per_method=needed.texts_per_method)

    assert larger.questions[-1].detectable == pytest.approx(0.35, abs=0.01)
    assert larger.volunteers == pytest.approx(needed.volunteers, abs=2)
