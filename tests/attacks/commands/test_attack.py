import json

import pytest
from django.core.management import CommandError, call_command

from attacks.engine.text.edits import Edit, apply_edits

# The progress bar reads from a second connection, which must see committed rows.
pytestmark = pytest.mark.django_db(transaction=True)


def test_it_prints_one_object_and_writes_edits_that_rebuild_each_variant(dataset, tmp_path, capsys):
    output = tmp_path / "examples.jsonl"
    call_command(
        "attack", "reviews", "--method=best-first", "--preset=loose", "--count=10", f"--output={output}", "--json"
    )
    summary = json.loads(capsys.readouterr().out)
    assert summary["successful"] + summary["failed"] == 10
    assert summary["success_rate"] == summary["successful"] / 10 > 0
    assert min(summary["mean_edit_rate"], summary["mean_queries"], summary["engine_seconds"]) > 0
    rows = [json.loads(line) for line in output.read_text().splitlines()]
    assert len(rows) == 10 + summary["skipped"]
    for row in rows:
        assert apply_edits(row["original"], [Edit(**edit) for edit in row["edits"]]) == row["adversarial"]


def test_a_python_function_can_be_the_victim(dataset, capsys):
    call_command(
        "attack", "reviews", "--method=hybrid", "--victim=tests.samples:black_box", "--count=1", "--set=population=4"
    )
    assert "Success rate" in capsys.readouterr().out
    assert dataset.runs.get().recipe["method"] == "de"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["films"], "there are: reviews"),
        ([""], "Give a data set"),
        (["--texts-of="], "Give a data set"),
        (["reviews", "--class-map=pos:neg"], "Write each pair once"),
        (["reviews", "--output=examples.txt"], "End the output file's name"),
        (["reviews", "--lexicon=missing.json"], "missing.json"),
        (["reviews", "--target=neutral"], "no class"),
    ],
)
def test_a_mistake_is_named(dataset, arguments, message):
    with pytest.raises(CommandError, match=message):
        call_command("attack", *arguments, "--method=greedy")


def test_edits_and_a_method_of_one_s_own_are_named_in_the_shell(dataset, capsys):
    method = "--method=tests.attacks.engine.search.test_oracle:at_random"
    call_command("attack", "reviews", method, "--edits=typos,synonyms", "--set=tries=3", "--count=5", "--json")
    assert json.loads(capsys.readouterr().out)["errors"] == 0
    recipe = dataset.runs.get().recipe
    assert (recipe["edits"], recipe["parameters"]) == (["synonyms", "typos"], {"tries": 3})
