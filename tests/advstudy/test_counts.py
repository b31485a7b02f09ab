"""Whatever has happened in a study, its pages, the API and the exports count alike."""

import csv
import io
import re
from collections import Counter
from datetime import timedelta
from html import unescape
from random import Random

import pytest
from django.utils import timezone

from annotation.models import Kind, Progress
from annotation.services.counts import account_for, count_answers, count_volunteers
from annotation.services.erasure import withdraw
from annotation.services.exclusions import exclude, reinstate
from annotation.services.joining import NoRoom
from annotation.services.studies import close
from tests.advstudy.api.conftest import Api
from tests.annotation.answered import answered_study
from tests.annotation.every_kind import EVERY_KIND
from tests.annotation.factories import answer, arrive, good_choice, make_runs, open_study

DESIGNS = {
    "one question a page": {"texts_per_method": 6},
    "shared pages": EVERY_KIND | {"per_volunteer": {"lineup": 2, "ease": 2, "similarity": 2}, "texts_per_method": 6},
}


def live_through(study, random):
    people, now = [], timezone.now() - timedelta(hours=6)
    for turn in range(45):
        now += timedelta(minutes=random.choice([0, 0, 1, 35]))
        deeds = ["join"] * 4 + ["answer"] * 7 + ["fail", "exclude", "exclude", "reinstate", "withdraw"]
        deed, person = (random.choice(deeds), random.choice(people)) if people else ("join", None)
        if deed == "join":
            try:
                people.append(arrive(study, now=now, random=random, panel_id=f"p{turn}"))
            except NoRoom:
                continue
            continue
        person.refresh_from_db()
        if deed in ("answer", "fail"):
            answer(person, random.randint(1, 14), choose=good_choice if deed == "answer" else first_option, now=now)
        elif deed == "withdraw":
            withdraw(person)
            people.remove(person)
        else:
            (exclude if deed == "exclude" else reinstate)(person, reason="A test")


def first_option(step):
    return 1


def words_on(client, path):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", client.get(f"/admin/{path}").text)).split())


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize(("entry", "closed"), [("link", False), ("panel", True)])
def test_counts_agree_after_any_history(researcher, design, entry, closed):
    study = open_study(make_runs(30), **DESIGNS[design], entry=entry, exit_completed="DONE")
    live_through(study, Random(f"{design} {entry} {closed}"))
    if closed:
        close(study)
    api, home = Api(researcher.user), f"studies/{study.pk}"

    # The exports are the truth, since anyone can count their rows.
    scored, responses = rows_of(api.get(f"{home}/answers.csv")), rows_of(api.get(f"{home}/responses.csv"))
    about_texts = [row for row in scored if row["kind"] == "data"] + [row for row in responses if row["item"]]
    counted = [row for row in about_texts if row["excluded"].lower() == "false"]
    with_figure = [row for row in counted if row.get("shares", "{}") != "{}"]
    given_by = Counter(row["rater"] for row in about_texts)
    people = api.all(f"{home}/volunteers")
    excluded = [person["rater"] for person in people if person["excluded"]]
    raters, states = {row["rater"] for row in counted}, Counter(person["progress"] for person in people)

    progress, report = api.get(f"{home}/progress"), api.get(f"{home}/results")["counts"]
    answers = progress["answers"]
    assert answers["given"] + answers["surplus"] == len(counted) and answers["given"] <= answers["wanted"]
    assert answers["excluded"] == len(about_texts) - len(counted)
    assert answers["other"] == len(scored) + len(responses) - len(about_texts)
    assert (report["answers"], report["raters"]) == (len(with_figure), len({row["rater"] for row in with_figure}))
    names = ("answering", "left", "finished", "cut_short", "too_late", "withdrawn")
    assert [progress[name] for name in names] == [states[state] for state in Progress]
    assert (progress["joined"], progress["counted"], progress["excluded"]) == (len(people), len(raters), len(excluded))
    assert progress["excluded_unanswered"] == sum(rater not in given_by for rater in excluded)
    assert progress["unanswered"] == len(people) - len(raters) - len(excluded) - states["withdrawn"]
    assert progress["flagged"] == sum(bool(person["flags"]) and not person["excluded"] for person in people)
    assert not (closed and progress["answering"])
    for row in rows_of(api.get(f"{home}/payments.csv")):
        assert int(row["answers"]) == given_by[row["rater"]]

    paragraph = api.get(f"{home}/paragraph")["text"]
    assert f"Of {len(people)} who started" in paragraph
    assert bool(excluded) == bool(re.search(f"out {answers['excluded']} answers? from {len(excluded)} excl", paragraph))

    pages = {path: words_on(researcher, f"{home}/{path}") for path in ("", "results/", "delete/", "volunteers/")}
    for path in ("", "results/", "delete/"):
        assert f"The results count {len(counted)} answers from {len(raters)} volunteer" in pages[path]
        assert f"{answers['wanted']} planned" in pages[path]
        assert bool(answers["surplus"]) == (f"and {answers['surplus']} surplus" in pages[path])
        assert bool(excluded) == bool(re.search(rf"leave out {len(excluded)} who (was|were) excluded", pages[path]))
    for path in ("", "studies/", f"{home}/"):
        assert f"{answers['given']} of {answers['wanted']}" in words_on(researcher, path)
    assert f"Every answer ({len(scored) + len(responses)}) from every volunteer ({len(people)})" in pages["delete/"]
    assert f" {len(with_figure)} answers " in pages["results/"]
    gap = len(counted) - len(with_figure)
    assert bool(gap) == (f"Of those counted, {gap} give" in pages["results/"])
    for group in (f"All ({len(people)})", f"Counted ({len(raters)})", f"Excluded ({len(excluded)})"):
        assert group in pages["volunteers/"]
    for person in people:
        record = words_on(researcher, f"studies/volunteers/{person['id']}/")
        assert ("Counted in the results" in record) == (person["rater"] in raters)
        assert f"Answers {given_by[person['rater']]}, besides" in record


def test_someone_who_is_reinstated_mid_study_is_still_answering(researcher):
    volunteer = answer(arrive(study := open_study(make_runs(30))), 7)
    exclude(volunteer, reason="A slip")
    reinstate(volunteer, reason="It was a slip")

    assert "V001 Answering" in words_on(researcher, f"studies/{study.pk}/volunteers/")
    given = volunteer.answers.filter(kind=Kind.DATA).count()
    assert f"The results count {given} answers from 1 volunteer," in words_on(researcher, f"studies/{study.pk}/")


def test_what_the_results_leave_out_is_said_in_whole_sentences(db):
    study = answered_study(360)
    study.answers.filter(position=0).update(kind=Kind.PRACTICE)

    assert account_for(count_answers(study), count_volunteers(study)).endswith(
        "Of the 10 volunteers who joined, the results leave out 1 who was excluded. Of the 360 answers stored, the "
        "results leave out 35 from excluded volunteers and 10 given to checks, practice or surveys."
    )
