import json

import pytest

from attacks.engine.text.edits import find_edits
from attacks.errors import InputError
from attacks.formats.example_survey import survey_examples
from attacks.formats.examples import open_examples, read_examples
from attacks.formats.textattack import mark, unmark
from attacks.formats.verdicts import Verdicts
from tests.attacks.formats.files import as_file


def examples_in(content, classes=()):
    with open_examples(as_file(content)) as table:
        return list(read_examples(table, Verdicts(table, classes))), table.problems


def survey_of(content, classes=()):
    with open_examples(as_file(content)) as table:
        return survey_examples(table, classes)


STYLES = {
    "brackets": lambda word: f"[[{word}]]",
    "html": lambda word: f"<font color = red>{word}</font>",
    "ansi": lambda word: f"\x1b[91m{word}\x1b[0m",
    "none": lambda word: word,
}


@pytest.mark.parametrize("style", STYLES)
def test_marks_go_and_the_writers_own_brackets_and_tags_stay(style):
    marked = STYLES[style]
    text = "A [{}] <b>{}-ish</b> film & more.<SPLIT>See [[Main Page]] for it."
    found = unmark(text.format(marked("good"), marked("new")), text.format(marked("fine"), marked("nеw")))
    plain = text.replace("<SPLIT>", "\n")
    assert found == (plain.format("good", "new"), plain.format("fine", "nеw"))


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("separator", ["<SPLIT>", ">>>>", "\n\n"])
def test_a_sentence_pair_becomes_named_lines(style, separator):
    marked = STYLES[style]
    text = f"{marked(marked('Premise'))}: It {{}}.{separator}{marked(marked('Hypothesis'))}: It is wet."
    assert unmark(text.format(marked("rains")), text.format(marked("pours"))) == (
        "Premise: It rains.\nHypothesis: It is wet.",
        "Premise: It pours.\nHypothesis: It is wet.",
    )


def test_without_field_names_a_separator_is_only_text():
    assert unmark("a >>>> b<SPLIT><SPLIT>c", "d") == ("a >>>> b\n\nc", "d")


def test_a_word_that_is_marked_on_both_sides_loses_its_marks():
    assert unmark("a [[good]] film", "a [[very]] [[good]] film") == ("a good film", "a very good film")


def test_a_log_is_written_with_textattacks_marks():
    original, adversarial = "Premise: a good film\nHypothesis: yes", "Premise: a fine film\nHypothesis: yes"
    before, after = mark(original, find_edits(original, adversarial))
    assert before == "[[[[Premise]]]]: a [[good]] film<SPLIT>[[[[Hypothesis]]]]: yes"
    assert unmark(before, after) == (original, adversarial)


def test_an_early_log_succeeded_where_its_outputs_differ():
    log = ",original_text,perturbed_text,original_output,perturbed_output,ground_truth_output\n"
    examples, _ = examples_in(log + "0,a,b,1.0,0.0,1.0\n1,c,d,1.0,1.0,1.0\n2,e,e,0.0,0.0,1.0\n", ["bad", "good"])
    assert [example.outcome for example in examples] == ["successful", "failed", "skipped"]
    assert (examples[0].label, examples[0].class_after) == ("good", "bad")


def test_a_score_gives_the_confidence_in_another_class_only_when_there_are_two():
    log = "original_text,perturbed_text,original_score,perturbed_score,original_output,perturbed_output\n"
    log += "a,b,.25,.6,1,0\nc,d,.25,.6,0,1"
    for classes, after in [(["x", "y"], 0.6), (["x", "y", "z"], None), ([], None)]:
        [example, _], _ = examples_in(log, classes)
        assert (example.confidence_before, example.confidence_after) == (0.75, after)


def test_a_pasted_summary_is_no_row():
    summary = "\n[Succeeded / Failed / Skipped / Total] 1 / 0 / 0 / 1\n+---+---+\n| Avg num queries: | 9 |\n+---+---+\n"
    examples, problems = examples_in("original_text,perturbed_text,result_type\na,b,Maximized\n" + summary)
    assert ([example.outcome for example in examples], problems) == (["successful"], [])


@pytest.mark.parametrize("count", [1, 2])
def test_an_openattack_dump_is_read_and_its_formatting_noticed(count):
    rows = [
        {"data": {"x": "It's a Fine film.", "y": 1}, "success": True, "result": "it ' s a okay film ."},
        {"data": {"x": "Dull.", "y": 0}, "success": False, "result": None},
    ][:count]
    dump = "".join(json.dumps(row | {"metrics": {"Victim Model Queries": 31}}) + "\n" for row in rows)
    examples, _ = examples_in(dump)
    found = [(example.outcome, example.label, example.queries) for example in examples]
    assert found == [("successful", "1", 31), ("failed", "0", 31)][:count]
    [run] = survey_of(dump).runs.values()
    assert run.reformatting.form.lowercased
    assert run.reformatting.form.respaced


@pytest.mark.parametrize(
    ("original", "adversarial"),
    [
        ("The plot was dull", "he plot was drll"),
        ("A good film.", "A go od film."),
        ("A good film.", "A film."),
        ("A good film.", "A Good film."),
        ("all lower , spaced .", "all lower , gapped ."),
    ],
)
def test_an_attack_is_not_taken_for_formatting(original, adversarial):
    [run] = survey_of(f"original;adversarial\n{original};{adversarial}\n").runs.values()
    assert not run.reformatting.form.lowercased
    assert not run.reformatting.form.respaced


def test_rows_that_are_no_example_are_listed():
    examples, problems = examples_in("original,adversarial,success\na,a,yes\nb,,yes\nc,d,maybe\n,e,yes\nf,g,yes\n")
    assert [example.original for example in examples] == ["f"]
    assert [line for line, _ in problems] == [2, 3, 4, 5]


def test_a_result_column_is_the_outcome_when_another_holds_the_text():
    [example], _ = examples_in("result,original,adversarial\nFailed,a,b\n")
    assert (example.adversarial, example.outcome) == ("b", "failed")


def test_too_few_class_names_are_refused():
    with pytest.raises(InputError, match="needs 3 names"):
        survey_of("original,adversarial,label\na,b,2\n", ["x", "y"])
