"""Questions of every kind, from their definition to the report."""

import csv
import io
import zipfile
from random import Random

import pytest
from django.core.exceptions import ValidationError

from annotation.analysis.files import analyse_file
from annotation.analysis.values import MISSING
from annotation.models import Kind
from annotation.questions import KINDS
from annotation.questions.base import Shown
from annotation.questions.definitions import define
from annotation.questions.ready_made import READY_MADE
from annotation.reports import surveys
from annotation.reports.archive import export_archive
from annotation.reports.exports import answer_rows, item_rows, response_rows
from annotation.reports.paragraph import methods_paragraph
from annotation.reports.studies import study_report
from annotation.services.erasure import withdraw
from annotation.services.exclusions import exclude, reinstate
from annotation.services.simulation import simulate
from annotation.services.studies import draft, update_study
from attacks.engine.text.edits import find_edits
from attacks.engine.text.words import digest
from attacks.errors import InputError, WrongState
from tests.annotation.every_kind import EVERY_KIND, OWN_QUESTIONS
from tests.annotation.factories import answer, arrive, fill, make_draft, open_study
from tests.annotation.rules import broken_rules

RATING = {"key": "mine", "kind": "rating", "wording": "Good?", "options": ["No", "Yes"]}


def means(report):
    return {(key, name): m["mean"] for key, task in report["tasks"].items() for name, m in task["methods"].items()}


def test_the_tests_design_has_every_kind():
    assert {question.kind for question in draft(**EVERY_KIND).questionnaire.questions.values()} == set(KINDS)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"options": ["Only"]}, "2 to 11"),
        ({"options": [""] * 12}, "2 to 11"),
        ({"options": ["Same", "same"]}, "differently"),
        ({"key": "Not a key"}, "A key is"),
        ({"key": "label"}, "keeps its kind"),
        ({"role": "meaning"}, "both texts"),
        ({"role": "meaning", "shows": "both", "page": "similarity"}, "rests on one"),
        ({"page": "similarity"}, "shows the same texts"),
        ({"kind": "ranking"}, "must be one of"),
    ],
)
def test_a_question_that_cannot_be_asked_is_refused(change, complaint):
    with pytest.raises((InputError, ValidationError), match=complaint):
        draft(own_questions=[RATING | change]).clean()


@pytest.mark.parametrize("key", sorted(MISSING))
def test_no_key_reads_as_a_missing_cell_in_a_file_of_answers(key):
    with pytest.raises(InputError, match="A key is"):
        define(RATING | {"key": key}, 100)


def test_blind_pages_come_before_pairs_and_highlights_come_last():
    own = [RATING | {"key": "both", "shows": "both"}, RATING]
    counts = dict.fromkeys(["both", "similarity", "pair", "mine", "marking"], 1)
    tasks = draft(own_questions=own, per_volunteer=counts).tasks
    assert [task.name for task in tasks] == ["marking", "mine", "pair", "similarity", "both"]


def test_marks_are_scored_against_the_true_edits_and_an_invisible_character_splits_no_word():
    original, variant = "A good film, well made.", "A go\u200bod movie, well made."
    marking, shown = READY_MADE["marking"], Shown(original=original, edits=find_edits(original, variant))
    assert marking.figures(marking.read(["1", "3", "4", "5"], shown)) == {"marking": 0.5, "marking-precision": 0.25}
    assert marking.figures(marking.read([], shown)) == {"marking": 0}
    assert marking.figures(marking.read(["1"], Shown(original=original))) == {}
    assert marking.read(["6"], shown) is None


def test_a_choice_between_random_sides_counts_the_variant_and_not_the_side():
    question = define(RATING | {"kind": "choice", "shows": "both", "options": ["Text A", "Text B", "Neither"]}, 100)
    picks = [("1", True), ("2", False), ("1", False), ("3", False)]
    said = [question.in_words(question.read([sent], Shown(variant_first=first))) for sent, first in picks]
    assert said == ["the variant", "the variant", "the original", "Neither"]


def test_each_kind_simulates_the_mean_that_it_is_given():
    random, shown = Random(0), Shown(True, 1, "a b c d", find_edits("a b c d", "a x c y"))
    for question in draft(**EVERY_KIND).questionnaire_for(["bad", "good"]).measured:
        sent = (
            question.simulate(lambda n: sum(random.random() < 0.3 for _ in range(n)), shown, random) for _ in range(900)
        )
        figures = [question.figures(question.read(given, shown))[question.key] for given in sent]
        scale = question.measures[0].scale
        assert (sum(figures) / len(figures) - scale.low) / scale.width == pytest.approx(0.3, abs=0.07), question.key


def test_a_simulated_study_keeps_the_rules_and_its_files_give_its_figures(db):
    study = simulate(make_draft(**EVERY_KIND))

    assert broken_rules(study, full=True) == []
    report = study_report(study)
    assert {"naturalness", "marking", "marking-precision", "tone", "tone-3", "ease", "trust"} < report["tasks"].keys()
    assert all(task["answers"] and len(task["comparisons"]) == 3 for task in report["tasks"].values())
    archive = b"".join(export_archive(study).blocks)
    for content in (archive, zipfile.ZipFile(io.BytesIO(archive)).read("answers.csv")):
        assert means(analyse_file(io.BytesIO(content))[0]) == pytest.approx(means(report))
    for format in ("csv", "jsonl", "json"):
        again, _ = analyse_file(io.BytesIO(b"".join(answer_rows(study.answers.all()).export(format).blocks)))
        assert means(again) == pytest.approx(means(report))
        names = [again["tasks"][key]["measure"]["name"] for key in ("tone", "tone-3", "faults", "faults-2")]
        assert names == ["tone: Warm", "tone: Flat", "faults: Spelling", "faults: Sense"]
    assert "“Do you trust it?” from 0 (“No”) to 100 (“Fully”)" in methods_paragraph(study, report)
    marks = [word for row in item_rows(study).dicts() for word in row["marking_words"] if word["changed"]]
    assert {word["word"] for word in marks} <= {"Yet", "However", "Nonetheless"}
    assert marks
    assert study.question("tongue").wording in surveys.survey_charts(study)["tongue"].standalone()
    groups = surveys.split_reports(study, "tongue").values()
    assert sum(group["counts"]["answers"] for group in groups) == report["counts"]["answers"]
    assert all(item.digest == digest(item.original) for item in study.items.exclude(kind=Kind.PRACTICE))


def test_a_shared_page_fills_one_place_through_exclusion_and_withdrawal_erases_what_was_written(db):
    study = open_study(**EVERY_KIND)
    first, second = answer(arrive(study)), answer(arrive(study))
    exclude(first, reason="A test")
    fill(study)
    reinstate(first, reason="A test")
    assert first.answers.filter(surplus=True).exists()
    second.answers.filter(kind=Kind.SURVEY, choice=0).update(response="=1+1")
    written = csv.DictReader(io.StringIO(b"".join(response_rows(study).export("csv").blocks).decode()))
    assert "'=1+1" in [row["response"] for row in written]

    withdraw(second)

    assert "=1+1" not in [row["response"] for row in response_rows(study).dicts()]
    assert all(isinstance(row["value"], int) for row in answer_rows(study.answers.all()).dicts())
    assert broken_rules(fill(study), full=True) == []
    with pytest.raises(WrongState, match="froze at launch"):
        update_study(study, own_questions=OWN_QUESTIONS[:-1])


def test_a_reworded_question_is_reported_in_its_own_words(db):
    study = fill(
        open_study(per_volunteer={"similarity": 3}, texts_per_method=4, questions={"similarity": "How fluent?"})
    )
    report = study_report(study)
    assert report["tasks"]["similarity"]["measure"]["name"] == "“How fluent?”"
    assert "similar" not in methods_paragraph(study, report)


def test_a_file_may_call_its_tasks_anything():
    rows = [f"r{n},s{n},cv,{task},{value}" for n in range(4) for task, value in [("Fluency", 2 + n), ("odd", n % 2)]]
    report, _ = analyse_file(io.BytesIO("\n".join(["rater,source,method,task,value", *rows]).encode()))
    assert means(report) == {("Fluency", "cv"): 3.5, ("odd", "cv"): 0.5}
    assert [task["scale"] for task in report["tasks"].values()] == [[1, 5], [0, 1]]
