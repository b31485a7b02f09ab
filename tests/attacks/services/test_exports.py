import io
import json
from collections import Counter
from contextlib import contextmanager

import pandas as pd
import pytest
from django.db import transaction
from hypothesis import given
from hypothesis import strategies as st

from attacks.engine.text.edits import find_edits
from attacks.formats.writers import FORMATS
from attacks.models import Dataset, Example, Run, Text
from attacks.services import exports
from attacks.services.exports import export_dataset, export_run
from attacks.services.imports.examples import import_examples
from attacks.services.imports.texts import import_texts

pytestmark = pytest.mark.django_db

AWKWARD = [
    "=1+1",
    "'",
    "-",
    "@",
    '"',
    ",",
    ";",
    "\t",
    "\r",
    "\n",
    "\x85",
    "\u200b",
    "\ufeff",
    " ",
    "NA",
    "007",
    "о",
    "word",
]
MARKS = ["[[a]]", "<SPLIT>", "\x1b[0m", "Premise: ", ">>>>", "```", "| a |"]


def texts(pieces):
    return st.lists(pieces, min_size=1, max_size=6).map("".join).filter(str.strip)


ANY_TEXT = texts(st.sampled_from(AWKWARD + MARKS) | st.characters(codec="utf-8", exclude_characters="\0"))


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def as_file(export):
    return io.BytesIO(b"".join(export.blocks))


def run_of(pairs):
    run = Run.objects.create(name="ours", dataset=Dataset.objects.create(name="ours"), method="greedy", victim="cnn")
    for position, (original, adversarial) in enumerate(pairs):
        example = Example(
            run=run,
            position=position,
            text=Text.objects.create(dataset=run.dataset, body=original, label="pos", digest=position),
            original=original,
            adversarial=adversarial,
            outcome="failed" if original == adversarial else "successful",
            queries=7,
            class_before="positive",
            class_after="positive" if original == adversarial else "negative",
            confidence_before=0.75,
            confidence_after=0.625,
        )
        example.record_edits(find_edits(original, adversarial))
        example.save()
    return run


def pairs_after_round_trip(pairs, format):
    with undone():
        result = import_examples(file=as_file(export_run(run_of(pairs), format)), name="again")
        return list(
            Example.objects.filter(run=result["run"]).order_by("position").values_list("original", "adversarial")
        )


@pytest.mark.parametrize("format", FORMATS)
@given(rows=st.lists(st.tuples(ANY_TEXT, st.sampled_from(["pos", "-1", "=x", "NA"])), min_size=1, max_size=5))
def test_a_data_set_exported_and_imported_has_the_same_texts(format, rows):
    with undone():
        dataset = Dataset.objects.create(name="before", size=len(rows), labels=Counter(label for _, label in rows))
        Text.objects.bulk_create(Text(dataset=dataset, body=body, label=label, digest=0) for body, label in rows)
        result = import_texts(file=as_file(export_dataset(dataset, format)), name="after")
        assert list(Text.objects.filter(dataset=result["dataset"]).order_by("pk").values_list("body", "label")) == rows


@pytest.mark.parametrize("format", FORMATS)
@given(pairs=st.lists(st.tuples(ANY_TEXT, ANY_TEXT), min_size=1, max_size=4))
def test_a_run_exported_and_imported_has_the_same_texts(format, pairs):
    assert pairs_after_round_trip(pairs, format) == pairs


@given(pairs=st.lists(st.tuples(*[texts(st.sampled_from(AWKWARD))] * 2), min_size=1, max_size=4))
def test_so_has_a_textattack_log_unless_the_texts_hold_its_marks(pairs):
    assert pairs_after_round_trip(pairs, "textattack") == pairs


def test_json_lines_has_edits_with_offsets_and_every_page_of_examples(monkeypatch):
    monkeypatch.setattr(exports, "PAGE_ROWS", 2)
    run = run_of([(f"A good film {n}", f"A fine film {n}") for n in range(5)])
    rows = [json.loads(line) for line in as_file(export_run(run, "jsonl"))]
    assert [row["original"][-1] for row in rows] == list("01234")
    assert (rows[0]["outcome"], rows[0]["queries"]) == ("successful", 7)
    assert rows[0]["edits"] == [{"start": 2, "end": 6, "old": "good", "new": "fine"}]


def test_a_textattack_log_has_class_numbers_in_the_victims_order_and_its_scores():
    run = run_of([("A good film", "A fine film")])
    run.classes, run.class_map = ["positive", "negative"], {run.examples.get().text.label: "positive"}
    [row] = pd.read_csv(as_file(export_run(run, "textattack"))).to_dict("records")
    assert row == {
        "original_text": "A [[good]] film",
        "perturbed_text": "A [[fine]] film",
        "original_score": 0.25,
        "perturbed_score": 0.625,
        "original_output": 0,
        "perturbed_output": 1,
        "ground_truth_output": 0,
        "num_queries": 7,
        "result_type": "Successful",
    }


def test_a_real_log_comes_out_as_it_went_in(shared_data):
    path = shared_data / "attack-logs" / "deepwordbug.csv"
    result = import_examples(file=io.BytesIO(path.read_bytes()), name="log", classes=["negative", "positive"])
    exported = pd.read_csv(as_file(export_run(Run.objects.get(pk=result["run"]), "textattack")))
    pd.testing.assert_frame_equal(exported, pd.read_csv(path))
