"""A study with questions of the researcher's own, in Chromium, from the form to the table."""

import json
import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.core.files.base import ContentFile
from playwright.sync_api import expect

from annotation.models import Study
from attacks.models import Run
from attacks.services.imports.examples import import_examples
from attacks.services.runs import start_runs
from tests.annotation.every_kind import EVERY_KIND
from tests.annotation.factories import make_dataset, make_run, make_runs, open_study
from tests.annotation.pages import Page
from tests.system.test_volunteering import WCAG_22_AA, settled


def audit(page):
    expect(page.locator("#plan[aria-busy]")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    results = Axe().run(page, options=WCAG_22_AA)
    assert not results.violations_count, results.generate_report()


def take_part(page, link, *, scripted=True):
    """Answers every page as a careful reader would. With JavaScript, the first page of each layout is audited."""
    page.goto(link)
    page.get_by_role("button", name="I agree").click()
    audited = set()
    while (shown := settled(page) if scripted else Page(page.content())).key:
        form = shown.answers()
        del form["step"]
        for name, given in form.items():
            if is_slider := page.locator(f"[name={name}][data-unmoved]").count():
                expect(page.locator(f"[name={name}][type={'range' if scripted else 'number'}]:invalid")).to_be_visible()
            if isinstance(given, str) or is_slider:
                page.locator(f"[name={name}]").fill(str(given))
            else:
                for value in given if isinstance(given, list) else [given]:
                    page.locator(f'[name={name}][value="{value}"]').check()
        if scripted and len(form) > 1 and (layout := (len(form), len(shown.texts))) not in audited:
            audited.add(layout)
            audit(page)
        page.locator(".step button").click()
        expect(page.locator(f'[name=step][value="{shown.key}"]')).to_have_count(0)
    expect(page.get_by_role("heading", name="Thank you")).to_be_visible()


def rewritten(body):
    """Its first words move behind the next, and one phrase is new."""
    words = body.split(" ")
    return " ".join(["In short,", *words[3:6], *words[:3], *words[6:]])


def four_kinds_of_attack(dataset, work_jobs):
    """Two runs of the engine, and two imported logs of the same texts: one rewrites a sentence, one adds typos."""
    start_runs(dataset=dataset, methods=["greedy", "global"], preset="loose", max_rate=0.25)
    work_jobs()
    logs = {"paraphrase": rewritten, "typos": lambda body: re.sub(r"(\w)(\w)(\w{3})", r"\2\1\3", body, count=2)}
    for name, attack in logs.items():
        rows = [{"original": t.body, "adversarial": attack(t.body), "label": t.label} for t in dataset.texts.all()]
        lines = "\n".join(json.dumps(row | {"method": name}) for row in rows)
        import_examples(file=ContentFile(lines.encode(), f"{name}.jsonl"), name=name)
    return list(Run.objects.all())


def add_survey_question(page, wording, kind, place, options=""):
    page.get_by_role("link", name="Add a question").click()
    page.get_by_label("Question", exact=True).fill(wording)
    page.get_by_label(kind).check()
    page.get_by_label("Options", exact=True).fill(options)
    page.get_by_label(place).check()
    page.get_by_role("button", name="Save the question").click()


@pytest.mark.parametrize("width", [1280, 360])
def test_a_study_goes_from_the_form_to_the_table(browser, live_server, researcher, dataset, work_jobs, width):
    runs = four_kinds_of_attack(dataset, work_jobs)
    with browser.new_context(viewport={"width": width, "height": 740}) as context:
        context.add_cookies([{"name": "sessionid", "value": researcher.session.session_key, "url": live_server.url}])
        page = context.new_page()
        page.goto(f"{live_server.url}/admin/studies/new/")
        page.get_by_label("Name", exact=True).fill("Four attacks")
        for run in runs:
            page.locator(f'[name=runs][value="{run.pk}"]').check()
        page.get_by_role("button", name="As in the paper").click()
        expect(page.get_by_label("Similarity", exact=True)).to_be_hidden()
        page.get_by_role("button", name="Five minutes").click()
        expect(page.get_by_label("Line-up", exact=True)).to_have_value("4")
        audit(page)
        for label, count in {"Line-up": "4", "Similarity": "4", "Texts per method": "8"}.items():
            page.get_by_label(label, exact=True).fill(count)
        page.get_by_label("Name", exact=True).press("Enter")
        expect(page.get_by_role("heading", name="Four attacks")).to_be_visible()
        page.get_by_text("add your own").click()
        for wording in ("How natural", "Which of these describes", "Mark the words"):
            page.get_by_role("link", name=wording).click()
            page.get_by_label("Page", exact=True).select_option(label="With Line-up")
            page.get_by_role("button", name="Save the question").click()
        add_survey_question(page, "Your first language?", "One choice", "before the texts", "English\nOther")
        add_survey_question(page, "Any comment?", "Free text", "after the texts")
        page.get_by_role("button", name="Launch").click()
        link, home = page.get_by_label("Link for volunteers").input_value(), page.url

        take_part(page, link)

        page.goto(f"{home}results/")
        expect(page.locator("#any_comment")).to_contain_text('=1+1 <b>"so"</b>')
        page.get_by_role("link", name="Split the results").click()
        expect(page.locator("#your_first_language")).to_contain_text("(n = 1)")
        audit(page)
        page.get_by_role("link", name="Downloads").click()
        expect(page.get_by_role("rowheader", name="Detection ratio")).to_be_visible()
        while not page.get_by_role("rowheader", name="Marking recall").count():  # a short list may hold only originals
            with browser.new_context() as another:
                take_part(another.new_page(), link)
            page.reload()
        for figure in ("Mean similarity", "Mean naturalness", "Label kept", "Detection ratio", "Marking recall"):
            expect(page.get_by_role("rowheader", name=figure)).to_be_visible()
        for method in ("greedy", "global", "paraphrase", "typos"):
            expect(page.get_by_role("columnheader", name=method).first).to_be_visible()


@pytest.mark.parametrize("scripted", [True, False])
def test_every_kind_passes_axe_on_a_phone_and_works_without_javascript(browser, live_server, scripted):
    design = EVERY_KIND | {"per_volunteer": {"lineup": 1, "ease": 1, "similarity": 1}, "practice": False}
    study = open_study(make_runs(30), **design | {"instructed_checks": 0, "identical_pairs": 0})
    with browser.new_context(viewport={"width": 320, "height": 600}, java_script_enabled=scripted) as context:
        take_part(context.new_page(), f"{live_server.url}/s/{study.token}/", scripted=scripted)
    assert {answer.question for answer in Study.objects.get().answers.all()} == set(study.questionnaire.questions)


def test_the_shortest_words_can_be_tapped(browser, live_server):
    bodies = [f"Review {number}. Is it I, a bit ill, or is it a film I did not like at all?" for number in range(30)]
    run = make_run(make_dataset(bodies), "greedy", [body.replace("film", "movie") for body in bodies])
    study = open_study([run], per_volunteer={"marking": 2}, instructed_checks=0)
    with browser.new_context(viewport={"width": 360, "height": 740}) as context:
        page = context.new_page()
        page.goto(f"{live_server.url}/s/{study.token}/")
        page.get_by_role("button", name="I agree").click()
        page.get_by_role("button", name="Begin").click()
        expect(page.get_by_label("ill")).to_be_visible()
        audit(page)


def test_words_are_marked_and_several_questions_answered_by_keyboard(browser, live_server):
    own = [{"key": key, "page": "marking"} for key in ("naturalness", "grammar")]
    study = open_study(make_runs(30), own_questions=own, per_volunteer={"marking": 2}, instructed_checks=0)
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{live_server.url}/s/{study.token}/")
        page.get_by_role("button", name="I agree").click()
        page.get_by_role("button", name="Begin").click()
        expect(page.get_by_role("button", name="Next")).to_be_visible()
        for key in ("Tab", "ArrowRight", "Space", "4", "2", "Enter"):
            page.keyboard.press(key)
        settled(page)
    marking, naturalness, grammar = study.answers.order_by("pk")
    assert ([mark["position"] for mark in marking.response["marks"]], naturalness.value, grammar.value) == ([2], 4, 2)
