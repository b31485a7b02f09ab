import io
import json
import random
import zipfile

import pytest
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st

from annotation.analysis.files import analyse_file
from attacks.errors import InputError

HEADER = "rater,source,method,task,value"
ROWS = [
    f"{rater},{source},{method},similarity,{1 + (rater * source + lift) % 4 + lift}"
    for rater in range(4)
    for source in range(5)
    for lift, method in enumerate(["cold", "warm"])
]


def report_of(*lines):
    return analyse_file(io.BytesIO("\n".join(lines).encode()))[0]


@pytest.fixture
def analyze(tmp_path):
    def run(lines, *options):
        (path := tmp_path / "ratings.csv").write_text("\n".join(lines))
        out, err = io.StringIO(), io.StringIO()
        call_command("analyze", str(path), *options, stdout=out, stderr=err)
        return json.loads(out.getvalue()) if "--json" in options else out.getvalue(), err.getvalue()

    return run


def test_the_wine_ratings_give_the_check_values(analyze, shared_data):
    lines = (shared_data / "ratings/wine.csv").read_text().splitlines()
    result = analyze(lines, "--json")[0]["similarity"]
    warm, [gap] = result["methods"]["warm"], result["comparisons"]
    assert [warm[key] for key in ("n", "mean", "low", "high")] == pytest.approx([36, 3.5, 2.747, 4.127], abs=5e-4)
    assert (gap["a"], gap["b"]) == ("cold", "warm")
    assert [gap[key] for key in ("difference", "low", "high")] == pytest.approx([-1.1667, -2.171, -0.162], abs=5e-4)
    assert "warm was rated more similar than cold, by 0.16 to 2.17 points." in analyze(lines)[0]


def test_a_stated_scale_stretches_the_figures_and_changes_no_p_value(analyze):
    stretched = [f"{row[:-1]}{(int(row[-1]) - 1) * 25}" for row in ROWS]
    five = analyze([HEADER, *ROWS], "--json")[0]["similarity"]
    hundred = analyze([HEADER, *stretched], "--json", "--scale", "0", "100")[0]["similarity"]
    assert hundred["methods"]["warm"]["low"] == pytest.approx((five["methods"]["warm"]["low"] - 1) * 25)
    assert hundred["methods"]["warm"]["similar"] == five["methods"]["warm"]["similar"]
    assert hundred["comparisons"][0]["p"] == pytest.approx(five["comparisons"][0]["p"])


def test_other_headers_can_be_named_and_the_task_left_out(analyze):
    lines = ["Who,Text ID,System,Stars", *(row.replace(",similarity", "") for row in ROWS)]
    result, _ = analyze(lines, "--json", "--rater-column", "who", "--value-column", "Stars")
    usual = analyze([HEADER, *ROWS], "--json")[0]["similarity"]
    assert result["similarity"] | {"reading": None} == usual | {"reading": None}


def test_rows_with_gaps_are_listed_and_left_out(analyze):
    result, errors = analyze([HEADER, *ROWS, "9,9,warm,similarity,NA", "NA,9,warm,similarity,3"], "--json")
    assert result["similarity"]["answers"] == len(ROWS)
    assert "Line 42: The value is missing." in errors
    assert "Line 43: The rater is missing." in errors


def test_excluded_rows_checks_and_practice_are_left_out():
    extra = ["7,1,warm,similarity,1,TRUE,", "0,9,warm,similarity,1,,check", "0,8,warm,practice,1,0,"]
    report = report_of(f"{HEADER},excluded,kind", *(f"{row},no,data" for row in ROWS), *extra)
    assert report["tasks"] == report_of(HEADER, *ROWS)["tasks"]
    assert report["with_excluded"]["tasks"]["similarity"]["answers"] == len(ROWS) + 1


def test_a_line_up_gives_false_alarms_and_d_prime():
    rows = [
        f"{r},{s},{m},Line-up,{int(s < top)}"
        for r in range(3)
        for s in range(4)
        for m, top in [("a", 3), ("Original", 1)]
    ]
    result = report_of(HEADER, *rows)["tasks"]["lineup"]
    assert result["methods"]["original"]["mean"] == 0.25
    assert result["against_originals"][0]["difference"] == 0.5
    assert result["methods"]["a"]["d_prime"]["mean"] == pytest.approx(2 * 0.615141)  # z(9.5 / 13) - z(3.5 / 13)


@given(st.integers(), st.sampled_from(",;\t"), st.booleans())
def test_the_order_of_rows_and_the_way_they_were_saved_change_nothing(seed, separator, decimals):
    rows = [",".join(f"{cell}.0" if decimals and cell.isdigit() else cell for cell in row.split(",")) for row in ROWS]
    random.Random(seed).shuffle(rows)
    lines = [line.replace(",", separator) for line in [HEADER.title(), *rows]]
    [gap], [expected] = (r["tasks"]["similarity"]["comparisons"] for r in (report_of(*lines), report_of(HEADER, *ROWS)))
    assert gap == pytest.approx(expected)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([HEADER, "1,1,a,similarity,7"], "Line 2: The rating 7 is not on the scale from 1 to 5.*--scale"),
        ([HEADER, "1,1,a,similarity,good"], "Line 2: The rating “good” has no known place.*--words"),
        ([HEADER, "1,1,a,pair,2"], "Line 2: .*must be 1 or 0"),
        ([f"{HEADER},excluded", "1,1,a,pair,1,perhaps"], "Line 2: .*true or false"),
        ([f"{HEADER},study", "1,1,a,pair,1,1", "1,1,a,pair,1,2"], "several studies"),
        ([HEADER, *(f"1,1,m{n},pair,1" for n in range(60))], "60 methods"),
        ([HEADER], "no answers"),
        (["rater,value", "1,2"], "No column was found for the source"),
    ],
)
def test_a_table_that_makes_no_sense_is_refused_with_the_cause(analyze, lines, message):
    with pytest.raises(CommandError, match=message):
        analyze(lines)


@pytest.mark.parametrize("manifest", ["{", "[]", "{}", '{"attacks": []}', '{"attacks": [1]}'])
def test_a_damaged_archive_is_refused(manifest):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("study.json", manifest)
        archive.writestr("answers.csv", "\n".join([HEADER, *ROWS]))
    with pytest.raises(InputError, match="damaged"):
        analyse_file(file)


def test_an_own_export_that_lost_its_shares_is_refused_and_not_read_as_ratings():
    with pytest.raises(InputError, match="Line 2: The answer's “shares” are missing"):
        report_of(f"{HEADER},surplus,scale_low,scale_high", "V001,1,a,tone,3,FALSE,,")
