"""Round trips over real HTTP: from a panel, through a study, and back to the panel."""

import csv
import io
import re
from contextlib import closing
from html import unescape

import pytest
import requests

from advstudy.accounts.tokens import make_token
from annotation.models import Study
from tests.annotation.factories import make_runs, open_study
from tests.annotation.pages import Page
from tests.annotation.rules import broken_rules
from tests.system.panels import Prolific, Sona

SMALL = {"texts_per_method": 12, "answers_per_item": 1, "practice": False, "entry": "panel"}


class Member:
    def __init__(self, panel, name):
        self.browser = requests.Session()
        self._land(self.browser.get(f"{panel.url}/start?member={name}"))

    def agree(self, consent="yes"):
        return self._land(self.browser.post(self.url, self.page.fields | {"consent": consent}))

    def answer(self, steps=1000, choose=Page.choice):
        while steps and self.page.key:
            steps -= 1
            self._land(self.browser.post(self.url, self.page.form(choose(self.page))))
        return self

    def go_back(self):
        link = re.search(r'href="([^"]+)" rel="noreferrer"', self.page.html)[1]
        self.browser.get(unescape(link)).raise_for_status()

    def _land(self, response):
        response.raise_for_status()
        self.url, self.page = response.url, Page(response.text)
        return self


@pytest.fixture
def api(live_server, admin_user):
    """Calls the API about the one study."""
    headers = {"Authorization": f"Bearer {make_token(user=admin_user, name='panels')[1]}"}

    def call(method, path="", **options):
        url = f"{live_server.url}/api/v1/studies/{Study.objects.get().pk}{path}"
        return requests.request(method, url, headers=headers, **options)

    return call


def payments(api):
    rows = csv.DictReader(io.StringIO(api("GET", "/payments.csv").content.decode("utf-8-sig")))
    return {row["panel_id"]: row for row in rows}


@pytest.fixture
def prolific(api):
    with closing(Prolific()) as panel:
        panel.places = open_study(make_runs(30), **SMALL, **panel.exits, identical_pairs=1).planned_volunteers
        panel.study_link = api("GET", "/links").json()["join"]
        yield panel


@pytest.fixture
def sona(api):
    with closing(Sona()) as panel:
        credit = panel.completion_link.replace("XXXX", "{id}")
        open_study(make_runs(30), **SMALL, panel_parameter="code", exit_completed=credit)
        panel.study_link = api("GET", "/links").json()["join"]
        yield panel


@pytest.mark.parametrize("export_first", [False, True])
def test_replacements_for_those_who_return_get_whole_lists_and_fill_the_study(prolific, api, export_first):
    def read_export():
        erased = api("POST", "/volunteers/statuses", files={"file": prolific.export()}).json()["results"]
        return [volunteer["rater"] for volunteer in erased]

    for steps in (0, 3, 9):
        Member(prolific, f"leaver{steps}").agree().answer(steps)
    while prolific.recruiting:
        Member(prolific, f"p{len(prolific.statuses)}").agree().answer().go_back()
    prolific.statuses |= {f"leaver{steps}": "RETURNED" for steps in (0, 3, 9)}
    replacements = [Member(prolific, f"new{number}").agree().answer(2) for number in range(3)]
    erased = read_export() if export_first else []
    for member in replacements:
        member.answer().go_back()

    assert erased + read_export() == ["V001", "V002", "V003"]
    assert not prolific.recruiting
    assert broken_rules(Study.objects.get(), full=True) == []
    paid = [(row["outcome"], row["answers"]) for row in payments(api).values()]
    assert paid == [("withdrew", "0")] * 3 + [("completed", "10")] * prolific.places
    prolific.places += 1
    assert "This study is full" in Member(prolific, "late").page.html


def test_someone_taken_for_gone_still_finishes_their_list_and_is_paid(prolific, api):
    slow, *_ = (Member(prolific, f"p{number}").agree().answer(3) for number in range(prolific.places))
    prolific.statuses["p3"] = "RETURNED"
    replacement = Member(prolific, "new").agree()

    for member in (slow, replacement):
        member.answer().go_back()

    assert [payments(api)[name]["answers"] for name in ("p0", "new")] == ["10", "10"]
    assert prolific.statuses["p0"] == prolific.statuses["new"] == "APPROVED"
    assert broken_rules(Study.objects.get(), full=False) == []


def test_opening_the_places_that_we_ask_for_fills_a_study_with_exclusions(prolific, api, researcher):
    def fails_the_identical_pair(page):
        return 1 if len(set(page.texts)) < len(page.texts) else page.choice()

    Member(prolific, "declined").agree("no").go_back()
    Member(prolific, "rejected").agree().answer(choose=Page.careless_choice).go_back()
    Member(prolific, "paid").agree().answer(choose=fails_the_identical_pair).go_back()
    while prolific.recruiting:
        Member(prolific, f"p{len(prolific.statuses)}").agree().answer().go_back()

    progress = api("GET", "/progress").json()
    assert (progress["complete"], progress["extra_panel_places"]) == (False, 1)
    assert "Open 1 more place on your panel" in researcher.get(f"/admin/studies/{Study.objects.get().pk}/").text
    prolific.places += 1
    Member(prolific, "extra").agree().answer().go_back()

    assert api("GET", "/progress").json()["complete"]
    statuses = {"completed": "APPROVED", "failed checks": "REJECTED"}
    listed = {name: statuses[row["outcome"]] for name, row in payments(api).items()}
    assert listed | {"declined": "RETURNED"} == prolific.statuses
    assert listed["rejected"] == "REJECTED"


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("Participant id,Status\np1,RETURNED\nother1,APPROVED\n", "another study"),
        ("Participant id,Age\np1,30\n", "No column was found for the status"),
    ],
)
def test_a_wrong_export_erases_nobody(prolific, api, rows, cause):
    Member(prolific, "p1").agree().answer(3)

    assert cause in api("POST", "/volunteers/statuses", files={"file": rows}).text
    assert Study.objects.get().answers.count() == 2


def test_a_pause_gives_no_code_and_the_same_member_is_admitted_after_it(prolific, api):
    api("POST", "/pause")
    page = Member(prolific, "p1").page
    api("POST", "/resume")

    assert ("is paused" in page.html, "FULL" in page.html) == (True, False)
    assert Member(prolific, "p1").agree().page.key


def test_sona_credits_exactly_those_whom_the_list_calls_completed(sona, api):
    Member(sona, "1001").agree().answer().go_back()
    Member(sona, "1002").agree().answer(choose=Page.careless_choice).go_back()
    Member(sona, "1003").agree().answer(3)

    completed = {name for name, row in payments(api).items() if row["outcome"] == "completed"}
    assert completed == sona.credited == {"1001", "1002"}


def test_sonas_link_is_refused_until_its_placeholder_is_replaced(sona, api):
    refusal = api("PATCH", json={"exit_completed": sona.completion_link})

    assert (refusal.status_code, "survey_code={id}" in refusal.text) == (400, True)


def test_a_panel_may_add_its_own_parameter_and_take_a_code_with_no_link(sona, api):
    api("PATCH", json={"panel_parameter": "workerId", "exit_completed": "C0DE-42"})
    sona.study_link = api("GET", "/links").json()["join"] + "?workerId=A1"

    page = Member(sona, "A1").agree().answer().page

    assert ('<code class="code">C0DE-42</code>' in page.html, "Return to your panel" in page.html) == (True, False)
    assert list(payments(api)) == ["A1"]
