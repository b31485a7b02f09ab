from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from attacks.formats import limits
from attacks.jobs import queue
from attacks.models import Dataset, Job, Run, Upload, UploadPart
from attacks.services import uploads
from tests.attacks.formats.files import workbook

TEXTS = "text,label\n<script>alert(1)</script>Good,pos\n,neg\nBad,neg\n"
LOG = "original_text,perturbed_text,ground_truth_output\nA [[good]] film,A [[fine]] film,1\n"
TEXT_COLUMNS = {"column-text": "text", "column-label": "label"}
LOG_COLUMNS = {
    "column-original": "original_text",
    "column-adversarial": "perturbed_text",
    "column-label": "ground_truth_output",
}


def send(client, kind, content):
    file = SimpleUploadedFile("films.csv", content if isinstance(content, bytes) else content.encode())
    return client.post(reverse(f"dashboard:upload_{kind}"), {"file": file}, follow=True)


def confirm(client, fields):
    return client.post(reverse("dashboard:upload", args=[Upload.objects.latest("pk").pk]), fields | {"import": ""})


@pytest.fixture
def large_uploads(monkeypatch):
    monkeypatch.setattr(uploads, "SMALL_BYTES", 10)
    monkeypatch.setattr(uploads, "PART_BYTES", 10)


def test_texts_are_previewed_and_then_imported(researcher):
    page = send(researcher, "texts", TEXTS).text
    assert "Import 2 texts" in page
    assert "<td>The text is empty.</td><td>3</td>" in page
    assert "<script>alert" not in page
    assert not Dataset.objects.exists()
    response = confirm(researcher, TEXT_COLUMNS | {"name": "films"})
    assert response.url == reverse("dashboard:dataset", args=[Dataset.objects.get(name="films", size=2).pk])
    assert not UploadPart.objects.exists()
    assert "here already" in send(researcher, "texts", TEXTS).text


def test_the_classes_to_keep_and_the_backslashes_can_be_chosen(researcher):
    page = send(researcher, "texts", "id,text,label\n1,Good.\\nVery,pos\n2,Bad,neg\n3,So-so,neutral\n").text
    assert "Backslashes were read as escapes" in page
    assert "Columns not used: id<" in page
    fields = TEXT_COLUMNS | {"name": "films", "option-keep_classes": "pos, neg", "option-backslashes": "keep"}
    assert "Import 2 texts" in researcher.get(confirm(researcher, fields).url).text
    confirm(researcher, fields)
    assert sorted(Dataset.objects.get().texts.values_list("body", flat=True)) == ["Bad", "Good.\\nVery"]


def test_other_columns_are_previewed_before_they_are_imported(researcher):
    assert "No column was found" in send(researcher, "texts", "opinion,stars\nGood,5\n").text
    fields = {"column-text": "opinion", "column-label": "stars", "name": "films"}
    confirm(researcher, fields)
    assert not Dataset.objects.exists()
    confirm(researcher, fields)
    assert Dataset.objects.get().labels == {"5": 1}


def test_an_unreadable_file_gets_its_cause(researcher):
    assert "Name its encoding" in send(researcher, "texts", "text,label\nОтличный фильм,pos\n".encode("cp1251")).text
    assert "There is no encoding called" in confirm(researcher, {"option-encoding": "Russian"}).text
    assert "Отличный фильм" in researcher.get(confirm(researcher, {"option-encoding": "cp1251"}).url).text


def test_another_sheet_is_previewed_with_its_own_columns(researcher):
    first = {"A1": "text", "B1": "label", "A2": "Fine", "B2": "pos"}
    second = {"A1": "class", "B1": "review", "A2": "neg", "B2": "Dull"}
    assert "Read “Sheet1”, and not “Sheet2”." in send(researcher, "texts", workbook(first, second)).text
    confirm(researcher, TEXT_COLUMNS | {"option-sheet": "Sheet2", "name": "films"})
    assert not Dataset.objects.exists()
    confirm(researcher, {"column-text": "review", "column-label": "class", "option-sheet": "Sheet2", "name": "films"})
    assert Dataset.objects.get().labels == {"neg": 1}


def test_examples_need_enough_class_names(researcher):
    assert "<del>good</del><ins>fine</ins>" in send(researcher, "examples", LOG).text
    fields = LOG_COLUMNS | {"name": "TextFooler"}
    assert "needs 2 names" in confirm(researcher, fields | {"victim": "bert", "classes": "good"}).text
    confirm(researcher, fields | {"victim": "bert", "classes": "bad, good"})
    run = Run.objects.visible().get()
    assert (run.method, run.victim, run.dataset.labels) == ("TextFooler", "bert", {"good": 1})


def test_a_large_file_is_kept_in_parts_and_read_and_imported_by_jobs(researcher, work_jobs, large_uploads):
    assert "Reading films.csv" in send(researcher, "texts", TEXTS).text
    assert UploadPart.objects.count() > 1
    work_jobs()
    assert "Import 2 texts" in researcher.get(reverse("dashboard:job", args=[Job.objects.get().pk]), follow=True).text
    job_page = confirm(researcher, TEXT_COLUMNS | {"name": "films"}).url
    assert confirm(researcher, TEXT_COLUMNS | {"name": "films"}).url == job_page
    work_jobs()
    assert researcher.get(job_page).url == reverse("dashboard:dataset", args=[Dataset.objects.get(size=2).pk])
    assert not Upload.objects.exists()


def test_a_cancelled_import_stores_nothing_and_can_be_confirmed_again(researcher, work_jobs, large_uploads):
    send(researcher, "texts", TEXTS)
    work_jobs()
    confirm(researcher, TEXT_COLUMNS | {"name": "films"})
    queue.cancel(Job.objects.all())
    work_jobs()
    assert not Dataset.objects.exists()
    confirm(researcher, TEXT_COLUMNS | {"name": "films"})
    work_jobs()
    assert Dataset.objects.get().ready


def test_only_abandoned_uploads_are_cleared(researcher, large_uploads):
    for _ in range(3):
        send(researcher, "texts", TEXTS)
    abandoned, queued, fresh = Upload.objects.order_by("pk")
    queue.cancel(Job.objects.exclude(uploads=queued))
    Upload.objects.exclude(pk=fresh.pk).update(created_at=timezone.now() - timedelta(days=1))
    uploads.clear_abandoned()
    assert set(Upload.objects.all()) == {queued, fresh}
    assert not UploadPart.objects.filter(upload=abandoned.pk).exists()


def test_an_oversized_upload_is_refused_by_its_declared_length(researcher):
    response = researcher.post(reverse("dashboard:upload_texts"), CONTENT_LENGTH=str(2 * limits.FILE_BYTES))
    assert (response.status_code, response.text) == (413, limits.FILE_TOO_LARGE)


def test_a_reader_may_download_but_not_upload(researcher, reader):
    send(researcher, "examples", LOG)
    confirm(researcher, LOG_COLUMNS | {"name": 'Text"Fooler/..', "victim": "bert"})
    run = Run.objects.get()
    assert send(reader, "texts", TEXTS).status_code == 403
    log = reader.get(reverse("dashboard:run_export", args=[run.pk, "textattack"]))
    assert log["Content-Disposition"] == 'attachment; filename="textfooler.textattack.csv"'
    assert b'"A [[fine]] film"' in log.getvalue()
    texts = reader.get(reverse("dashboard:dataset_export", args=[run.dataset_id, "jsonl"]))
    assert texts.getvalue() == b'{"text":"A good film","label":"1"}\n'
    assert reader.get(reverse("dashboard:dataset_export", args=[run.dataset_id, "textattack"])).status_code == 404
