import io
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pandas as pd
import pytest
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.urls import reverse
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotation.models import Answer, State, Study
from annotation.services.erasure import withdraw
from tests.annotation.answered import START, answered_study
from tests.annotation.factories import answer, arrive, open_study


def test_pages_and_all_three_files_hold_the_same_answers(api):
    path = f"studies/{answered_study(120).pk}/answers"
    rows = api.all(path, limit=50, texts=True)
    assert len(rows) == 120 and rows[0]["text"] and "text" not in api.all(path)[0]
    assert api.get(f"{path}.json", texts=True) == rows
    assert [json.loads(line) for line in api.get(f"{path}.jsonl", texts=True).splitlines()] == rows
    table = pd.read_csv(io.BytesIO(api.get(f"{path}.csv", texts=True)))
    assert table.astype(object).where(table.notna(), None).to_dict("records") == rows
    assert api.get(f"{path}.json", texts=True, cursor=rows[99]["id"]) == rows[100:]


def test_filters_choose_what_a_loop_would(api):
    studies = [answered_study(60), answered_study(40)]
    everything = api.all("answers")
    assert len(everything) == 100
    moments = st.integers(0, 60).map(lambda seconds: (START + timedelta(seconds=seconds)).isoformat())
    filters = {
        "study": st.sampled_from([study.pk for study in studies]),
        "method": st.sampled_from(["cv", "greedy", "original"]),
        "task": st.sampled_from(["lineup", "similarity"]),
        "since": moments,
        "until": moments,
    }

    @settings(max_examples=25, suppress_health_check=[HealthCheck.too_slow])
    @given(st.fixed_dictionaries({}, optional=filters), st.integers(7, 60))
    def check(query, limit):
        expected = [
            row
            for row in everything
            if all(row[key] == query.get(key, row[key]) for key in ("study", "method", "task"))
            and query.get("since", "") <= row["answered_at"] < query.get("until", "9")
        ]
        assert api.all("answers", limit=limit, **query) == api.get("answers.json", **query) == expected

    check()


def test_a_method_of_another_study_is_an_error(api):
    answered_study(8, methods=("pwws",))
    assert "greedy" in api.get(f"studies/{answered_study(8).pk}/answers", 400, method="pwws")["message"]


def test_a_study_that_is_being_deleted_has_no_answers(api):
    kept, deleted = answered_study(8), answered_study(8)
    Study.objects.filter(pk=deleted.pk).update(state=State.DELETED)
    assert {row["study"] for row in api.all("answers") + api.all("answers", simulated=False)} == {kept.pk}


def test_paging_neither_skips_nor_repeats_while_answers_come_and_go(api):
    study = open_study()
    leaver, _ = answer(arrive(study)), answer(arrive(study))
    seen = []
    for number, page in enumerate(api.pages("answers", limit=5)):
        seen += [row["id"] for row in page]
        if number == 1:
            withdraw(leaver)
            answer(arrive(study))
    assert seen == sorted(set(seen)) and set(seen) >= set(Answer.objects.values_list("pk", flat=True))


def test_the_last_cursor_gives_only_what_is_new(api):
    answer(arrive(study := open_study()))
    cursor = api.get("answers")["cursor"]
    assert api.get("answers", cursor=cursor) == {"next": None, "cursor": cursor, "results": []}
    answer(arrive(study))
    assert {row["rater"] for row in api.all("answers", cursor=cursor)} == {"V002"}


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite commits ids in order")
@pytest.mark.django_db(transaction=True)
def test_an_answer_that_commits_after_a_later_one_is_not_passed_over(api, monkeypatch):
    study = open_study()
    slow, quick = arrive(study), arrive(study)
    inserted, may_commit = threading.Event(), threading.Event()

    def answer_slowly():
        with transaction.atomic():
            answer(slow, steps=2)
            inserted.set()
            may_commit.wait(20)
        connection.close()

    with ThreadPoolExecutor() as threads:
        writing = threads.submit(answer_slowly)
        assert inserted.wait(20)
        answer(quick, steps=2)
        with monkeypatch.context() as patch:
            patch.setattr("advstudy.api.paging.LONGEST_WAIT_FOR_WRITERS", 0.05)
            api.get("answers", 503)
        threading.Timer(0.3, may_commit.set).start()
        assert [row["rater"] for row in api.all("answers")] == ["V001", "V002"]
        writing.result()


@pytest.mark.parametrize("zone", ["UTC", "Asia/Tokyo", "America/Lima"])
def test_the_ends_of_the_calendar_filter_nothing_out(api, client, settings, zone):
    study = answered_study(10)
    settings.TIME_ZONE = zone
    ends = {"since": "0001-01-01T00:00", "until": "9999-12-31T23:59"}
    assert api.get("answers.json", **ends) == api.get("answers.json")
    client.force_login(User.objects.create_user("reader"))
    url = reverse("dashboard:results_answers", args=[study.pk])
    assert client.get(url, ends).getvalue() == client.get(url).getvalue()
