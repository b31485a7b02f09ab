"""Registered endpoints, from the shell to the backup."""

import gzip
import json
import logging

import pytest
from django.core.management import call_command

from attacks.errors import InputError
from attacks.models import Outcome, Status
from attacks.services import catalogue
from attacks.services.exports import RUN_FORMATS, export_run
from attacks.services.runs import start_runs

KEY = "sk-Very-Secret-Key"


@pytest.fixture
def films(make_dataset, stand_in, tmp_path, monkeypatch):
    (tmp_path / "endpoints.toml").write_text(f"""
        [judge]
        url = "{stand_in.url}/v1"
        model = "m"

        [ours]
        url = "{stand_in.url}/v1"
        model = "m"
        prompt = "Good or bad? {{text}}"
        classes = ["negative", "positive"]
        key_variable = "OUR_KEY"
        requests_per_minute = 1e9
        retries = 2
    """)
    monkeypatch.setenv("ADVSTUDY_ENDPOINTS", str(tmp_path / "endpoints.toml"))
    monkeypatch.setenv("OUR_KEY", KEY)
    return make_dataset([(f"A superb film, part {number}.", "pos") for number in range(6)])


def test_only_registered_victims_are_on_offer_and_never_an_address(films, stand_in):
    assert (catalogue.victims(), list(catalogue.chat_endpoints())) == (["imdb-cnn", "ours"], ["judge", "ours"])
    for victim in ("judge", stand_in.url):
        with pytest.raises(InputError, match="not on offer"):
            start_runs(dataset=films, methods=["greedy"], victim=victim)


def test_an_endpoint_needs_no_extra_and_what_must_fail_is_refused_before_any_request(films, stand_in, monkeypatch):
    monkeypatch.setattr("attacks.engine.needs.find_spec", lambda name: None)
    assert start_runs(dataset=films, methods=["greedy"], victim="ours")
    with pytest.raises(InputError, match="needs gradients"):
        start_runs(dataset=films, methods=["cv"], victim="ours")
    assert not stand_in.texts


def test_a_busy_endpoint_moves_no_figure(films, stand_in, capsys):
    stand_in.override = lambda text, body: 429 if stand_in.texts.count(text) == 1 else None
    call_command("attack", films.name, "--method=greedy", "--victim=ours", "--json")
    result = json.loads(capsys.readouterr().out)
    assert (result["successful"], result["errors"]) == (6, 0)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("fault", [401, 404, 500])
def test_a_victim_that_goes_down_fails_the_run_and_its_key_is_kept_nowhere(
    films, stand_in, work_jobs, researcher, caplog, tmp_path, fault
):
    caplog.set_level(logging.DEBUG)
    attacked = set()

    def down_from_the_third_text(text, body):
        if "superb" not in text:
            attacked.update(filter(str.isdigit, text))
        return fault if len(attacked) >= 3 else None

    stand_in.override = down_from_the_third_text
    [run] = start_runs(dataset=films, methods=["greedy"], victim="ours")
    work_jobs()
    run.refresh_from_db()
    assert run.status == Status.FAILED and f"HTTP {fault}" in run.error
    assert list(run.examples.values_list("outcome", flat=True)) == [Outcome.SUCCESSFUL] * 2
    assert stand_in.requests[-1][0]["Authorization"] == f"Bearer {KEY}"

    call_command("backup", str(tmp_path / "backup"))
    backup = gzip.decompress((tmp_path / "backup").read_bytes())
    assert f"HTTP {fault}".encode() in backup
    exports = [b"".join(export_run(run, format).blocks) for format in RUN_FORMATS]
    page = researcher.get(f"/admin/runs/{run.pk}/").content
    assert not any(KEY.encode() in content for content in [backup, page, caplog.text.encode(), *exports])


def names(texts):
    return ["pos" if "superb" in text else "neg" if "poor" in text else "unsure" for text in texts]


def test_a_function_may_return_class_names_without_listing_them(make_dataset, settings, work_jobs):
    settings.VICTIMS = {"names": f"{__name__}:names"}
    dataset = make_dataset([("A superb film.", "pos"), ("A poor film.", "neg")])
    [run] = start_runs(dataset=dataset, methods=["hybrid"], victim="names")
    work_jobs()
    run.refresh_from_db()
    assert run.classes == ["neg", "pos"]
    assert [example.outcome for example in run.examples.all()] == [Outcome.FAILED] * 2


@pytest.mark.parametrize(
    ("choices", "shown"),
    [
        ({"victim": "ours", "count": 200}, "At most 3,600 queries"),
        ({"victim": "ours", "count": 2, "query_budget": 50}, "At most 200 queries"),
        ({"victim": "imdb-cnn"}, "No limit"),
    ],
)
def test_the_form_shows_the_most_queries(films, researcher, choices, shown):
    query = {"dataset": films.pk, "methods": ["greedy", "de"], **choices}
    assert shown in researcher.get("/admin/runs/new/queries/", query).text
