import io

import pytest
from django.urls import reverse

from attacks.models import Run
from attacks.services.imports.examples import import_examples
from tests.advstudy.world import content_of

pytestmark = pytest.mark.django_db
WORDS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"


def run_changing(word, victim):
    rows = [f"{WORDS} {n},{WORDS.replace(word, 'zero')} {n}" for n in "abc"]
    file = io.BytesIO("\n".join(["original,adversarial", *rows]).encode())
    return import_examples(file=file, name=word, victim=victim)["run"]


def compare(client, *runs, **query):
    return client.get(reverse("dashboard:run_compare"), {"runs": runs, **query})


def test_the_comparison_shows_where_each_runs_edits_fall(reader):
    runs = run_changing("one", "cnn"), run_changing("sixteen", "cnn")
    response = compare(reader, *runs)
    rows = response.context["charts"]["positions"].table.rows
    assert (rows[0][1:], rows[-1][1:]) == (["100.0%", "0.0%"], ["0.0%", "100.0%"])
    assert "different victims" not in response.text
    assert compare(reader, *runs, svg="positions")["Content-Type"] == "image/svg+xml"
    assert compare(reader, *runs, svg="other").status_code == 404


def test_runs_on_different_victims_are_never_compared_without_saying_so(reader):
    assert (
        "different victims (cnn, bert)" in compare(reader, run_changing("one", "cnn"), run_changing("two", "bert")).text
    )


def test_the_table_for_a_paper_carries_the_warnings_and_no_rate_that_is_unknown(reader):
    runs = run_changing("one", "cnn"), run_changing("two", "bert")
    assert "download=tex" in compare(reader, *runs).text
    typeset = content_of(compare(reader, *runs, download="tex")).decode()
    assert "different victims (cnn, bert)" in typeset and r"one & \centering -- & \centering 5.9\%" in typeset
    assert compare(reader, *runs, download="doc").status_code == 404


def test_a_victim_trained_again_under_its_old_name_is_another_victim(reader):
    runs = run_changing("one", "cnn"), run_changing("two", "cnn")
    for run, fingerprint in zip(runs, ["aaaa", "bbbb"], strict=True):
        Run.objects.filter(pk=run).update(victim_fingerprint=fingerprint)
    assert "different victims (cnn (aaaa), cnn (bbbb))" in compare(reader, *runs).text


@pytest.mark.parametrize("runs", [(), ("x",), ("9" * 30,), ("404",)])
def test_choosing_no_run_leads_back_to_the_list(reader, runs):
    assert compare(reader, *runs).url == reverse("dashboard:runs")
