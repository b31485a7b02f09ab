import json

import pandas as pd
import pytest
from django.core.management import CommandError, call_command

import advstudy
from attacks.engine.recipes import Recipe
from attacks.models import Run, RunMetric
from attacks.services.comparability import differences, victim_names
from attacks.services.exports import ExampleRow
from attacks.services.summaries import summarise
from tests.manual import DOCS, programs, run_python
from tests.samples import reviews

FILMS = pd.DataFrame(reviews(12), columns=["text", "label"], index=range(100, 112))
RATINGS = [
    {"rater": rater, "source": source, "method": method, "value": top - (rater + source) % 2}
    for rater in range(6)
    for source in range(8)
    for method, top in [("gentle", 5), ("rough", 2)]
]


def superb(texts):
    return ["pos" if "superb" in text else "neg" for text in texts]


@pytest.fixture(scope="module")
def results():
    return advstudy.attack(FILMS["text"], FILMS["label"])


def test_the_manuals_examples_run_without_django(tmp_path):
    program = "\n".join(programs(DOCS / "notebooks.md", "python"))
    output = run_python(f"{program}\nimport sys; assert 'django' not in sys.modules", tmp_path)
    assert "Success rate" in output and "gentle" in output
    assert "Most attacks failed" not in output
    saved = pd.read_json(tmp_path / "examples.jsonl", lines=True)
    assert (saved["outcome"] == "successful").mean() > 1 / 3


def test_a_column_gives_the_figures_of_a_stored_run(results, make_dataset):
    call_command("attack", make_dataset(reviews(12)).name)
    [stored] = summarise(Run.objects.all()).values()
    assert stored.successful and stored.failed
    assert vars(results.summary) == pytest.approx(vars(stored) | {"engine_seconds": results.summary.engine_seconds})
    table = pd.DataFrame(results.rows)
    assert list(table["original"]) == list(FILMS["text"]) == [result.original for result in results]
    assert set(table.columns) >= set(ExampleRow.__annotations__)


@pytest.mark.parametrize("ending", ["csv", "jsonl", "json"])
def test_a_saved_file_imports_as_the_same_run(results, db, tmp_path, ending):
    results.save(tmp_path / f"run.{ending}")
    call_command("import_examples", str(tmp_path / f"run.{ending}"), "--name=ours")
    run = Run.objects.get()
    assert (run.method, run.victim) == ("best-first", "imdb-cnn")
    assert (Recipe(**run.recipe), run.lexicon_version) == (results.recipe, results.lexicon_version)
    assert not RunMetric.objects.exists()
    stored = [(example.outcome, example.original, example.edits) for example in run.examples.order_by("position")]
    assert stored == [(result.outcome, result.original, result.edits) for result in results]


def test_attacks_with_other_settings_never_pass_for_one_method(results, db, tmp_path):
    typos = advstudy.attack(FILMS["text"], FILMS["label"], edits="typos", progress=False)
    pd.DataFrame(results.rows + typos.rows).to_csv(tmp_path / "both.csv")
    with pytest.raises(CommandError, match="made with different settings"):
        call_command("import_examples", str(tmp_path / "both.csv"), "--name=both")
    for name, attacked in (("synonyms", results), ("typos", typos)):
        attacked.save(tmp_path / f"{name}.csv")
        call_command("import_examples", str(tmp_path / f"{name}.csv"), f"--name={name}")
    assert "kinds of edit (“typos” or “synonyms”)" in differences(Run.objects.all())[-1]


def test_two_models_with_one_name_are_two_victims(db, tmp_path):
    for sure in (0.8, 0.9):
        victim = lambda texts, sure=sure: [[1 - sure, sure] if "superb" in t else [sure, 1 - sure] for t in texts]  # noqa: E731
        advstudy.attack([f"A superb film, {sure}."], victim=victim, progress=False).save(tmp_path / "run.jsonl")
        call_command("import_examples", str(tmp_path / "run.jsonl"), f"--name={sure}")
    assert len(set(victim_names(Run.objects.all()))) == 2


def test_escapes_in_a_notebooks_texts_do_not_reach_volunteers(db, tmp_path):
    advstudy.attack([r"A superb film.\n\nGo and see it."], ["pos"], victim=superb, class_map={"pos": "pos"}).save(
        tmp_path / "run.csv"
    )
    call_command("import_examples", str(tmp_path / "run.csv"), "--name=ours")
    assert Run.objects.get().examples.get().original == "A superb film.\n\nGo and see it."


def test_a_function_that_names_classes_needs_no_setting_and_html_is_escaped(capsys):
    results = advstudy.attack(["A superb film <script>.", "A poor one."], ["pos", "neg"], victim=superb)
    assert [result.outcome for result in results] == ["successful", "failed"]
    assert results[0].confidence_after is None
    assert results.victim_fingerprint == ""  # labels do not tell it from another function of its name
    assert ">superb</del>" in results._repr_html_() and "<script>" not in results.html()
    assert "2/2" in capsys.readouterr().err


def test_what_was_paid_for_outlasts_a_victim_that_goes_down(stand_in):
    stand_in.override = lambda text, body: 503 if "two" in text and "superb" not in text else None
    with pytest.raises(advstudy.InputError, match="stays down") as caught:
        advstudy.attack(["A superb one.", "A superb two."], victim=stand_in.chat())
    assert [result.outcome for result in caught.value.results] == ["successful"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"texts": "One text."}, "not as a str"),
        ({"texts": FILMS}, "not as a DataFrame"),
        ({"texts": []}, "no texts"),
        ({"texts": pd.Series(["Fine.", None])}, "no text at position 1"),
        ({"texts": ["Fine."], "labels": [0, 1]}, "1 texts and 2 labels"),
        ({"texts": ["Fine.", "Poor."], "labels": pd.Series([1, None])}, "position 1 is missing"),
        ({"texts": ["Fine."], "budget": 3}, "no budget"),
    ],
)
def test_a_mistake_is_named(arguments, cause):
    with pytest.raises(advstudy.InputError, match=cause):
        advstudy.attack(**arguments)


def test_every_form_of_table_gives_the_commands_figures(tmp_path, capsys):
    frame = pd.DataFrame(RATINGS)
    frame.to_csv(tmp_path / "ratings.csv", index=False)
    call_command("analyze", str(tmp_path / "ratings.csv"), "--json")
    expected = json.loads(capsys.readouterr().out)["similarity"]
    for table in (frame, frame.set_index("rater"), RATINGS, frame.to_dict("list"), tmp_path / "ratings.csv"):
        analysis = advstudy.analyze(table)
        assert analysis.report["tasks"]["similarity"]["methods"] == expected["methods"]
    assert pd.DataFrame(analysis.comparisons)["difference"].abs().tolist() == [pytest.approx(3)]
    assert set(pd.DataFrame(analysis.rows)["method"]) == {"gentle", "rough"}
