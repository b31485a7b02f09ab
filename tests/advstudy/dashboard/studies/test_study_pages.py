import re
from collections import Counter
from html.parser import HTMLParser

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotation.models import Kind, State, Study
from annotation.services import launching
from annotation.services.studies import draft
from attacks.models import Dataset, Hardening, TrainedVictim
from tests.annotation.factories import (
    answer,
    arrive,
    make_dataset,
    make_draft,
    make_run,
    make_runs,
    open_panel,
    open_study,
    review,
    variant_of,
)
from tests.annotation.pages import Page


def url(name, *arguments):
    return reverse(f"dashboard:{name}", args=arguments)


class Untouched(HTMLParser):
    """What a browser would send for the study form as it was shown."""

    def __init__(self, response):
        super().__init__()
        self.values, self.area = {}, None
        self.feed(response.text)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.area = attributes["name"] if tag == "textarea" else None
        ticked = "checked" in attributes or attributes.get("type") not in ("checkbox", "radio")
        if tag == "input" and ticked:
            self.values.setdefault(attributes["name"], []).append(
                attributes.get("value", "on" * ("checked" in attributes))
            )

    def handle_data(self, data):
        if self.area:
            self.values[self.area], self.area = data.strip().replace("\n", "\r\n"), None


def send(client, address, **changes):
    return client.post(address, Untouched(client.get(address)).values | changes, follow=True)


@pytest.mark.parametrize("template", ["recommended", "short", "paper"])
def test_the_untouched_form_makes_the_templates_study_from_the_latest_runs(researcher, template):
    runs = make_runs()

    page = send(researcher, f"{url('study_new')}?template={template}")

    study, expected = Study.objects.get(), draft(template)
    assert set(study.runs.all()) == set(runs)
    assert [name for name in Study.SETTINGS if getattr(study, name) != getattr(expected, name)] == ["seed", "name"]
    assert re.search(r"<b>\d+</b> volunteers.*<b>\d+</b> minutes? each", page.text, re.DOTALL)


def test_the_form_takes_a_language_and_practice_and_gives_them_back(researcher):
    study = make_draft()
    address = url("study_edit", study.pk)
    assert "Write each line as" in send(researcher, address, own_practice="similarity | Ein Hund.").text
    send(researcher, address, language="de", own_practice='similarity | "Ein | Hund." | Ein Köter. | 4, 5 | Gleich.')
    send(researcher, address)

    study = Study.objects.get()
    assert (study.language, study.title) == ("de", "Wie wirken diese Texte auf Sie?")
    assert [study.own_practice[0][part] for part in ("original", "variant", "accepted")] == [
        "Ein | Hund.",
        "Ein Köter.",
        [4, 5],
    ]
    assert "Ich willige" in researcher.get(url("study_preview", study.pk)).text


def test_the_form_plans_without_saving_and_shows_the_planner(researcher):
    runs = make_runs()

    page = send(
        researcher, f"{url('study_new')}?runs={runs[0].pk}&runs={runs[1].pk}&runs=x", plan="", volunteer_limit="17"
    )

    assert "<b>17</b> volunteers" in page.text
    assert re.search(r"takes about <b>\d+ volunteers", page.text)
    assert not Study.objects.exists()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"runs": []}, "Tick the runs"),
        ({"runs": ["9" * 24]}, "Tick the runs"),
        ({"answers_per_item": "0"}, "greater than or equal to 1"),
        ({"count_lineup": "", "count_label": "", "count_similarity": "0"}, "at least one task"),
        ({"class_names": "positive"}, "label = name"),
        ({"entry": "panel"}, "A panel needs this"),
    ],
)
def test_a_mistake_is_shown_once_and_keeps_what_was_typed(researcher, changes, message):
    make_runs(3)

    page = send(researcher, url("study_new"), consent="Typed with care", **changes)

    assert (page.text.count(message), "Typed with care" in page.text, Study.objects.count()) == (1, True, 0)


def test_edited_wording_reaches_the_volunteer_as_text(researcher, client):
    study = make_draft(per_volunteer={"label": 3, "similarity": 3}, practice=False)
    wording = {"consent": "<b>Ours</b>", "point_5": "<i>Twins", "class_names": "negative = Bad\npositive = Good"}

    send(researcher, url("study_edit", study.pk), question_label="Good <or> bad?", **wording)
    researcher.post(url("study_launch", study.pk))

    assert "&lt;b&gt;Ours" in client.get(f"/s/{study.token}/").text
    volunteer = answer(arrive(study), 1)
    label = Page(client.get(f"/v/{volunteer.token}/").text)
    assert (label.options, "Good &lt;or&gt; bad?" in label.html) == (["Bad", "Good"], True)
    assert "&lt;i&gt;Twins" in client.get(f"/v/{answer(volunteer, 5).token}/").text


def test_a_design_that_cannot_be_filled_is_kept_but_not_launched(researcher):
    study = make_draft(make_runs(12), "recommended")

    for page in [researcher.post(url("study_launch", study.pk), follow=True), researcher.get(url("study", study.pk))]:
        assert "cannot be filled" in page.text
        assert ">Launch<" not in page.text
    assert Study.objects.get().state == State.DRAFT


@pytest.mark.parametrize("make", [make_draft, open_study])
def test_the_preview_walks_a_whole_list_and_stores_nothing(reader, make):
    address, questions = url("study_preview", make().pk), 0

    with CaptureQueriesContext(connection) as queries:
        page = Page(reader.get(address).text)
        while page.key:
            questions += bool(page.options)
            page = Page(reader.get(address, page.form(page.choice())).text)

    assert (questions, "Thank you" in page.html) == (14, True)
    assert all(query["sql"].startswith("SELECT") for query in queries)


def test_launching_gives_researchers_the_public_link_and_its_qr_code(researcher, reader, settings):
    settings.PUBLIC_URL = "https://lab.example"
    study = make_draft()

    page = researcher.post(url("study_launch", study.pk), follow=True)

    assert f'value="https://lab.example/s/{study.token}/"' in page.text
    assert "only on this computer" not in page.text
    assert b"<svg" in researcher.get(url("study_qr", study.pk)).content
    assert study.token not in reader.get(url("study", study.pk)).text


def test_a_large_launch_and_a_simulation_show_their_jobs_and_then_their_studies(researcher, monkeypatch, work_jobs):
    monkeypatch.setattr(launching, "MOST_PLACES_AT_ONCE", 10)
    study = make_draft(texts_per_method=14)

    for action, outcome in [("study_launch", "Link for volunteers"), ("study_simulate", "volunteers are simulated")]:
        job, _ = researcher.post(url(action, study.pk), follow=True).redirect_chain[-1]
        assert "/jobs/" in job
        work_jobs()
        assert outcome in researcher.get(job, follow=True).text
    for page in [url("studies"), url("study_volunteers", Study.objects.first().pk)]:
        assert ">Simulated<" in researcher.get(page).text


def test_the_buttons_pause_resume_close_copy_and_delete(researcher):
    study = open_study()
    answer(arrive(study), 4)

    assert "1 person is answering now" in researcher.get(url("study_close", study.pk)).text
    for action, state in [("pause", "paused"), ("resume", "open"), ("close", "closed"), ("resume", "closed")]:
        researcher.post(url(f"study_{action}", study.pk))
        assert Study.objects.get().state == state
    assert "Copy of A study" in researcher.post(url("study_copy", study.pk), follow=True).text
    assert "Every answer (2)" in researcher.get(url("study_delete", study.pk)).text
    researcher.post(url("study_delete", study.pk))

    assert [each.name for each in Study.objects.all()] == ["Copy of A study"]


def test_after_launch_the_form_changes_only_what_may_change(researcher):
    study = open_study()

    send(researcher, url("study_edit", study.pk), name="Renamed", answers_per_item="9")

    assert Study.objects.values_list("name", "consent", "answers_per_item").get() == ("Renamed", study.consent, 2)


def test_invitations_download_as_working_links(researcher, client):
    study = open_study(entry="invitation")

    assert "from 1 to 5,000" in researcher.post(url("study_invite", study.pk), {"count": "x"}, follow=True).text
    researcher.post(url("study_invite", study.pk), {"count": "3"})

    links = re.findall(
        r"http://testserver(/i/\w+/)", researcher.get(url("study_invitations", study.pk)).getvalue().decode()
    )
    assert ["I agree" in client.get(link).text for link in links] == [True] * 3


def test_the_list_of_volunteers_shows_flags_and_exclusions_but_no_panel_id_or_private_link(researcher):
    study = open_study()
    kept, dropped = answer(arrive(study, panel_id="PID-1")), answer(arrive(study, panel_id="PID-2"))

    researcher.post(url("volunteer_exclude", dropped.pk), {"excluded": "1", "reason": "A duplicate"})

    page = researcher.get(url("study_volunteers", study.pk)).text
    assert (page.count(">Speeding<"), "PID-" in page, kept.token in page) == (2, False, False)
    assert f">{kept.answers.filter(kind=Kind.DATA).count()}<" in page
    assert re.findall(r">(V\d+)<", researcher.get(url("study_volunteers", study.pk), {"show": "excluded"}).text) == [
        "V002"
    ]
    assert dropped.exclusions.get().by == "researcher"


def test_deleting_a_run_warns_of_the_hardening_that_it_tests(researcher):
    victim = TrainedVictim.objects.create(name="hard", labels=["neg", "pos"], accuracy=1)
    counts = ("seed", "variants", "variants_left_out", "held_out", "right_before", "right_after", "right_in_both")
    run, *_ = make_runs(hardening=Hardening.objects.create(victim=victim, **dict.fromkeys(counts, 1)))
    for address in (url("dataset_delete", run.dataset_id), url("run_delete", run.pk)):
        assert researcher.get(address).text.count("figures of “hard” will be incomplete") == 1


def test_deleting_a_run_warns_of_its_drafts_and_they_say_what_they_lost(researcher):
    run, *_ = runs = make_runs()
    study = make_draft(runs)
    for address in (url("dataset_delete", run.dataset_id), url("run_delete", run.pk)):
        assert "The draft “A study” will lose a method" in researcher.get(address).text

    researcher.post(address)

    assert f"“{run.name}” was deleted" in researcher.get(url("study", study.pk)).text
    assert "was deleted" not in send(researcher, url("study_edit", study.pk)).text


def test_choosing_a_template_keeps_what_was_typed_and_ticked(researcher):
    run, *_ = make_runs()
    typed = {"name": "Mine", "consent": "Ours\r\nalone", "runs": [str(run.pk)], "language": "de", "count_lineup": "9"}

    page = send(researcher, url("study_new"), template="paper", **typed)
    assert not Study.objects.exists()
    researcher.post(
        url("study_new") + re.search(r'<form id="study".*? action="(.*?)"', page.text)[1], Untouched(page).values
    )

    study = Study.objects.get()
    assert (study.name, study.consent, study.language, list(study.runs.all())) == ("Mine", "Ours\nalone", "de", [run])
    assert (study.every_variant, study.per_volunteer["lineup"]) == (True, 15)


def test_the_form_shows_the_consent_that_an_expert_panel_will_get(researcher):
    make_runs()
    assert "under your name" in send(researcher, url("study_new"), template="experts").text


def test_a_page_that_was_opened_before_launch_is_refused_and_keeps_what_was_typed(researcher):
    study = make_draft()
    address = url("study_edit", study.pk)
    stale = Untouched(researcher.get(address)).values | {"consent": "Second thoughts", "name": "Renamed"}
    researcher.post(url("study_launch", study.pk))

    page = researcher.post(address, stale)

    assert ("froze at launch" in page.text, "Second thoughts" in page.text) == (True, True)
    assert Study.objects.values_list("name", "consent").get() == (study.name, study.consent)


@pytest.mark.parametrize("sources", [22, 53])
def test_a_draft_and_the_launched_study_give_the_counts_that_are_dealt(researcher, sources):
    def one_of(counts):
        found = [str(count) for count in sorted(set(counts))]
        return " or ".join(found) if len(found) < 3 else f"{found[0]} to {found[-1]}"

    study = make_draft(make_runs(sources, success=1), "recommended")
    drafted = researcher.get(url("study", study.pk)).text
    launched = researcher.post(url("study_launch", study.pk), follow=True).text

    for task in Study.objects.get().tasks:
        places = study.places.filter(task=task.code)
        texts = one_of(Counter(places.values_list("hand")).values())
        answers = one_of(Counter(places.exclude(item__method=None).values_list("item")).values())
        assert f">{texts}</td>" in drafted and f">{texts} in {task.short_title}" in launched
        for page in drafted, launched:
            assert f"· {texts} for each volunteer" in page and f"{answers} in {task.short_title}" in page


def test_a_drafts_questions_do_not_count_one_that_the_plan_leaves_out(researcher):
    runs = make_runs()
    Dataset.objects.update(labels={"negative": 90})
    page = researcher.get(url("study", make_draft(runs, "recommended").pk)).text
    assert "label task is left out" in page and "<code>label</code> · Choice · Not asked" in page


def test_a_reading_check_can_be_answered_whatever_the_labels(researcher):
    assert "differently" in send(researcher, url("study_edit", make_draft().pk), point_1="Same", point_2="same").text

    scale = ["Very different", "Different", "Anders", "Ganz anders", ""]  # which the first two become
    study = open_study(language="de", per_volunteer={"similarity": 3}, scale=scale)
    check = study.items.get(kind=Kind.INSTRUCTED)
    assert f"„{check.accepted[0]}“" in check.explanation


@pytest.mark.parametrize(
    ("sharing", "reason"), [([], "at least one task"), ([{"key": "grammar", "page": "mine"}], "can only join")]
)
def test_a_question_that_the_study_cannot_do_without_stays_and_the_page_says_why(researcher, sharing, reason):
    mine = {"key": "mine", "kind": "rating", "wording": "Good?", "options": ["No", "Yes"]}
    study = make_draft(own_questions=[mine, *sharing], per_volunteer={"mine": 3})

    assert reason in researcher.post(url("question_remove", study.pk, "mine"), follow=True).text
    assert Study.objects.get().question("mine")


@pytest.mark.parametrize(("wording", "key"), [("N/A?", "na_2"), ("Progress?", "progress_2")])
def test_a_key_that_is_made_from_the_question_is_never_a_reserved_one(researcher, wording, key):
    question = {"wording": wording, "kind": "text", "place": "after", "role": "none"}
    researcher.post(url("question_new", make_draft().pk), question)
    assert Study.objects.get().question(key)


@pytest.mark.parametrize("make", [open_study, open_panel])
@pytest.mark.parametrize("changes", [{}, {"new_texts": "on", "texts_per_method": "20"}, {"new_texts": []}])
def test_the_form_for_a_wave_shows_the_plan_that_saving_gives(researcher, make, changes):
    def plan_in(page):
        return re.search(r'<div class="figures">.*?</table>|cannot be filled.*?</p>', page.text, re.DOTALL)[0]

    address = url("study_next_wave", make().pk)
    shown = send(researcher, address, plan="", **changes) if changes else researcher.get(address)
    assert Study.objects.count() == 1
    assert plan_in(shown) == plan_in(send(researcher, address, **changes)) == plan_in(researcher.get(address))
    assert "greater than or equal to 1" in send(researcher, address, plan="", answers_per_item="0").text


def run_with_classes(*labels):
    bodies = [review(number) for number in range(60)]
    return make_run(make_dataset(bodies, labels), "greedy", [variant_of(body, 0) for body in bodies])


def test_the_form_offers_the_runs_own_classes_and_the_plan_says_which_are_untranslated(researcher):
    study = make_draft([run_with_classes("<=50K", "a = b", "World", "neutral", "pos")], "recommended", language="fr")
    address = url("study_edit", study.pk)

    def offered():
        return Untouched(researcher.get(address)).values["class_names"].splitlines()

    assert offered() == ["<=50K =", "World =", "a = b =", "neutral =", "pos = Positive"]
    assert "untranslated: “&lt;=50K”, “World”, “a = b”." in send(researcher, address).text

    page = send(researcher, address, class_names="<=50K=Bas\nWorld = Negative\na = b = x = y\nneutral =\npos =")

    assert "untranslated: “pos”." in page.text
    assert Study.objects.get().class_names == {"<=50K": "Bas", "World": "Negative", "a = b": "x = y"}
    assert offered() == ["<=50K = Bas", "World = Negative", "a = b = x = y", "neutral =", "pos ="]
