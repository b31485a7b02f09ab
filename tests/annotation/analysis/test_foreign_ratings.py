import io
import json
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

CASES = Path(__file__).parents[2] / "cases"


@pytest.fixture
def analyze(tmp_path):
    def run(file, *options):
        if isinstance(file, list):
            (tmp_path / "ratings.csv").write_text("\n".join(file))
        path = tmp_path / "ratings.csv" if isinstance(file, list) else CASES / file
        call_command("analyze", str(path), *options, stdout=(out := io.StringIO()), stderr=io.StringIO())
        return json.loads(out.getvalue())["similarity"] if "--json" in options else out.getvalue()

    return run


def rated(*values):
    return ["rater,source,method,value", *(f"r{n},s{n % 2},swap,{value}" for n, value in enumerate(values))]


def size_and_mean(result):
    [method] = result["methods"].values()
    return method["n"], round(method["mean"], 4)


@pytest.mark.parametrize(
    ("file", "expected", "note"),
    [
        ("rejected.csv", (4, 4.5), "“AssignmentStatus” says rejected: 2."),
        ("repeats.csv", (4, 3), "same source and method: 2."),
        ("word-ratings.csv", (6, 3.1667), "Disagree = 2, Not sure = 3, Agree = 4"),
        ("missing-role.csv", (6, 3.5), "No column names the method"),
        (["source,method,value", "1,a,5", "1,a,5", "2,a,2"], (3, 4), "each answer is from a different person"),
        (["rater,item,method,value,Reject", "1,1,a,5,", "2,1,a,1,Too fast"], (1, 5), "“Reject” is filled in: 1."),
        (["rater,item,method,value,was_cancelled", "1,1,a,5,False", "2,1,a,,True"], (1, 5), "is true: 1."),
        (["rater,item,method,value", "1,1,a,5", "1,2,a,1", "1,1,a,3"], (2, 2.5), "their mean counts"),
        (["rater,item,method,value", "ann,1,a,5", "Ann.,1,a,5", "bo,1,a,1"], (2, 3), "“Ann.” as “ann”"),
    ],
)
def test_the_figure_is_right_and_the_output_says_how_it_came_about(analyze, file, expected, note):
    result = analyze(file, "--json")
    assert size_and_mean(result) == expected
    assert note in " ".join(result["reading"]["notes"])
    assert note in analyze(file)


def test_unused_columns_are_named(analyze):
    assert analyze("rejected.csv", "--json")["reading"]["unused_columns"] == ["HITId", "Approve"]
    assert "Columns not used: HITId, Approve" in analyze("rejected.csv")


def test_answers_on_different_variants_are_not_repeats(analyze):
    lines = ["rater,source,method,value,shown", "1,1,a,5,x", "1,1,a,2,y"]
    assert size_and_mean(analyze(lines, "--json")) == (1, 3.5)
    assert size_and_mean(analyze(lines, "--json", "--variant-column", "shown")) == (2, 3.5)
    assert size_and_mean(analyze(lines, "--json", "--keep-repeats")) == (2, 3.5)
    ours = ["rater,source,method,value,surplus", "1,1,a,5,FALSE", "1,1,a,5,TRUE"]
    assert size_and_mean(analyze(ours, "--json")) == (2, 5)


@pytest.mark.parametrize(
    ("values", "options", "mean"),
    [
        (["4 - Close", "5: Same", "Far (1)", "2 stars", "3"], [], 3),
        (["Somewhat agree", "neither agree nor disagree"], [], 3.5),
        (["Somewhat agree", "Agree"], ["--scale", "1", "7"], 5.5),
        (["very good", "Bad", "Very good", "Fair"], ["--words", "Bad, Fair, Very good"], 2.25),
        (["No", "Yes"], ["--words", "No,Yes", "--scale", "0", "1"], 0.5),
    ],
)
def test_ratings_in_words(analyze, values, options, mean):
    assert size_and_mean(analyze(rated(*values), "--json", *options)) == (len(values), mean)


@pytest.mark.parametrize(
    ("file", "options", "message"),
    [
        ("json-cell.csv", [], "Line 2: .* JSON list or object. Each row needs one plain rating"),
        ("wide.csv", [], "one row for each answer.*A wide one"),
        (rated("Agree", "Somewhat agree"), [], "no known place on a scale of 5 points.*--words"),
        (rated("4", "Not sure"), [], "Line 3: .*no known place"),
        (rated("4 or 5"), [], "not a plain number"),
        (rated("Bad"), ["--words", "Bad,Good", "--scale", "1", "5"], "5 points"),
        (["rater,source,tool,value", "1,1,a,5", "1,1,b,1"], [], "--method-column"),
        (["id,rater,method,value", "1,1,a,5", "2,1,a,1"], [], "may number the answers.*--source-column"),
    ],
)
def test_what_is_unclear_is_refused_with_the_cause(analyze, file, options, message):
    with pytest.raises(CommandError, match=message):
        analyze(file, *options)
