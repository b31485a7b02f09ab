import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from attacks.engine.text.edits import Edit, apply_edits
from attacks.models import Upload
from tests.samples import as_csv, reviews

EXAMPLES = (
    b"original,adversarial,label\nA fine film.,A decent film.,1\nA dull film.,A tedious film.,0\n,no original,1\n"
)


def test_a_small_file_is_previewed_and_imported_at_once(api):
    upload = api.upload(b"text,label\nGood,pos\n,pos\nBad,neg\n")
    assert (upload["job"], upload["preview"]["labels"]) == (None, {"pos": 1, "neg": 1})
    assert [problem["line"] for problem in upload["preview"]["problems"]] == [3]
    assert "classes" in api.post(f"uploads/{upload['id']}/import", 400, name="tiny", classes=["a", "b"])["fields"]
    assert api.all("datasets") == []
    job = api.post(f"uploads/{upload['id']}/import", 202, name="tiny")
    assert (job["id"], job["status"], job["result"]["problems"]) == (None, "done", upload["preview"]["problems"])
    texts = f"datasets/{job['result']['dataset']}/texts"
    rows = [{"text": "Good", "label": "pos"}, {"text": "Bad", "label": "neg"}]
    assert api.all(texts, limit=1) == api.get(f"{texts}.json") == rows
    api.get(f"uploads/{upload['id']}", 404)


def test_a_large_file_is_previewed_and_imported_by_jobs(api, work_jobs, monkeypatch):
    monkeypatch.setattr("attacks.services.uploads.SMALL_BYTES", 100)
    upload = api.upload(as_csv(reviews(10)))
    assert (upload["preview"], upload["job"]["status"]) == (None, "waiting")
    work_jobs()
    assert api.get(f"uploads/{upload['id']}")["preview"]["size"] == 10
    job = api.post(f"uploads/{upload['id']}/import", 202, name="ten")
    assert api.client.get("/api/v1/jobs?status=waiting").json()["results"] == [job]
    work_jobs()
    assert api.get(f"jobs/{job['id']}")["result"]["imported"] == api.all("datasets", name="ten")[0]["size"] == 10


def test_how_to_read_a_file_is_chosen_with_the_upload_or_afterwards(api):
    def send(**choices):
        file = SimpleUploadedFile("films.csv", "Skvělý;1\nŠpatný;0\n".encode("cp1250"))
        return api.client.post("/api/v1/uploads", {"kind": "texts", "file": file, **choices})

    assert send(encoding="Czech").status_code == 400
    assert not Upload.objects.exists()
    upload = send(encoding="cp1250", columns="text=column 1, label=column 2").json()
    assert upload["preview"]["sample"][0] == {"text": "Skvělý", "label": "1"}
    again = api.patch(f"uploads/{upload['id']}", header_row=0)
    assert (again["options"], again["preview"]["size"]) == ({"encoding": "cp1250", "header_row": 0}, 2)


def test_unusual_columns_are_chosen(api):
    upload = api.upload(b"Satz,Urteil\nGut,pos\nSchlecht,neg\n")
    path = f"uploads/{upload['id']}"
    assert upload["preview"]["headers"] == ["Satz", "Urteil"]
    assert "No column" in api.post(f"{path}/import", 400, name="de")["message"]
    assert api.patch(path, columns={"text": "Satz", "label": "Urteil"})["preview"]["size"] == 2
    api.delete(path)
    assert not Upload.objects.exists()


def test_examples_become_a_run_only_once(api):
    def imported():
        upload = api.upload(EXAMPLES, "examples")
        assert upload["preview"]["class_numbers"] == [0, 1]
        return api.post(f"uploads/{upload['id']}/import", 202, name="mine", victim="bert", classes=["bad", "good"])

    first, second = imported()["result"], imported()["result"]
    assert (first["created"], second["created"], second["run"]) == (True, False, first["run"])
    assert [row["label"] for row in api.all(f"runs/{first['run']}/examples")] == ["good", "bad"]
    assert api.all("runs", victim="bert")[0]["summary"]["success_rate"] is None


def test_the_catalogue_names_what_the_owner_added_but_not_where_it_is(api, settings):
    settings.VICTIMS = settings.LEXICONS = settings.CONSTRAINTS = {"ours": "/srv/secret"}
    catalogue = api.get("catalogue")
    assert all("ours" in catalogue[kind] for kind in ("victims", "lexicons", "constraints"))
    assert catalogue["methods"]["cv"]["parameters"] and "secret" not in json.dumps(catalogue)


def test_runs_are_started_polled_read_and_deleted(api, dataset, work_jobs):
    started = api.post("runs", 201, dataset=dataset.pk, methods=["greedy", "cv"], count=6, constraints=["max-words=9"])
    greedy, cv = (f"runs/{run['id']}" for run in started["results"])
    assert api.post(f"{cv}/cancel")["status"] == "cancelled"
    work_jobs()
    run, examples = api.get(greedy), api.all(f"{greedy}/examples", limit=4)
    assert run["status"] == "done" and run["summary"]["examples"] == run["size"] == len(examples) >= 6
    exported = api.get(f"{greedy}/examples.json")
    assert all(json.loads(row.pop("settings")).items() > run["recipe"].items() for row in exported)
    assert [{key: row[key] for key in exported[0]} for row in examples] == exported
    successes = api.all(f"{greedy}/examples", outcome="successful")
    assert len(successes) == run["summary"]["successful"] > 0
    assert all(apply_edits(s["original"], [Edit(**e) for e in s["edits"]]) == s["adversarial"] for s in successes)
    assert b"perturbed_text" in api.get(f"{greedy}/examples.textattack")
    api.delete(greedy)
    assert [run["method"] for run in api.all("runs", dataset=dataset.pk)] == ["cv"]
    api.delete(f"datasets/{dataset.pk}")
    assert api.all("runs") == api.all("datasets") == []


@pytest.mark.parametrize(
    "choice", [{"victim": "tests.samples:black_box"}, {"lexicon": "words.json"}, {"constraints": ["a.module:Class"]}]
)
def test_no_path_or_module_can_be_named(api, dataset, choice):
    assert list(api.post("runs", 400, dataset=dataset.pk, methods=["de"], **choice)["fields"]) == list(choice)


def test_the_shells_privileges_cannot_be_asked_for(api, dataset):
    api.post("runs", 400, dataset=dataset.pk, methods=["de"], victim="tests.samples:black_box", from_shell=True)


def test_a_victim_is_trained_and_deleted(api, dataset, work_jobs):
    assert "vectors" in api.post("victims", 400, dataset=dataset.pk, name="mine", vectors="glove.txt")["fields"]
    unwanted = api.post("victims", 202, dataset=dataset.pk, name="unwanted")
    assert api.post(f"jobs/{unwanted['id']}/cancel")["status"] == "cancelled"
    job = api.post("victims", 202, dataset=dataset.pk, name="mine")
    work_jobs()
    assert api.get(f"jobs/{job['id']}")["result"] == {"victim": "mine"}
    assert api.all("victims") == [api.get("victims/mine")]
    api.delete("victims/mine")
    assert api.get("catalogue")["victims"] == ["imdb-cnn"]
