import sys
import tomllib

from django.core.management import call_command
from django.urls import reverse

from attacks.models import Run
from tests.advstudy.world import content_of
from tests.annotation.factories import make_runs
from tests.manual import DOCS


def ticked(page, runs):
    return reverse(f"dashboard:{page}", query={"runs": [run.pk for run in runs]})


def test_metrics_of_ticked_runs_lead_to_their_comparison(researcher, work_jobs):
    runs = make_runs(sources=5, success=1)[:2]
    assert "This field is required" in researcher.post(ticked("run_measure", runs)).text
    job_page = researcher.post(ticked("run_measure", runs), {"metrics": ["edit-distance"]}).url
    work_jobs()
    assert researcher.get(job_page).url == ticked("run_compare", runs)
    assert researcher.get(ticked("run_compare", runs)).text.count("5 examples") == 2


def test_without_the_extra_the_default_metrics_work_and_the_others_say_what_to_install(researcher, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    [run] = make_runs(sources=5, success=1)[:1]
    page = ticked("run_measure", [run])
    assert (
        researcher.post(page, {"metrics": researcher.get(page).context["form"]["metrics"].value()}).status_code == 302
    )
    call_command("measure", str(run.pk))

    refused = researcher.post(page, {"metrics": ["edit-distance", "similarity", "entailment"]})
    [message] = refused.context["form"].errors["metrics"]
    extras = tomllib.loads((DOCS.parent / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert message.startswith("similarity, entailment cannot run here")
    assert message.endswith(f"pip install {' '.join(map(repr, extras['transformers']))}")


def test_a_reader_may_read_a_transfer_table_and_not_start_one(researcher, reader, work_jobs):
    page, form = ticked("run_transfer", make_runs(sources=5, success=1)[:2]), {"victims": ["imdb-cnn"]}
    assert reader.post(page, form).status_code == 403
    assert "data-live" in researcher.post(page, form, follow=True).text
    work_jobs()
    assert "A share of the run’s successful variants" in reader.get(page).text
    assert content_of(reader.get(f"{page}&download=csv")).count(b"imdb-cnn") == 8
    evaluation = researcher.get(reverse("dashboard:run", args=[Run.objects.first().pk])).text
    assert "Of the successful variants of" in evaluation and "Attack again" not in evaluation
