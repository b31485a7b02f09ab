"""Studies that are not in English, in an English browser."""

import re

import pytest
from playwright.sync_api import expect

from annotation.services.studies import close
from tests.annotation.catalogues import marked_strings
from tests.annotation.factories import make_dataset, make_run, make_runs, open_study
from tests.system.test_own_questions import audit
from tests.system.test_volunteering import settled

ALSO_GERMAN = {"a", "advstudy", "also", "an", "b", "code", "computer", "fair", "in", "ip", "link", "min", "minute"}
ALSO_GERMAN |= {"panel", "person", "so", "text", "was", "browser", "taxi", "original"}
ENGLISH = set(re.findall("[a-z]+", " ".join(map(" ".join, marked_strings())).lower())) - ALSO_GERMAN
WORDS_ON_THE_PAGE = """() => [
  document.title, document.body.textContent,
  ...[...document.querySelectorAll("body *")].flatMap((each) => [each.ariaLabel, ...Object.values(each.dataset)]),
].join(" ")"""
BROKEN_WORDS = """() => [...document.querySelectorAll(".options span")].flatMap((span) => {
  span.style.hyphens = "manual"; // as in a browser without the language's dictionary
  return [...span.textContent.matchAll(/\\p{L}+/gu)].filter(({ 0: word, index }) => {
    const range = new Range();
    range.setStart(span.firstChild, index);
    range.setEnd(span.firstChild, index + word.length);
    return range.getClientRects().length > 1;
  }).map(([word]) => word);
})"""
SURVEY = [
    {"key": "vertrauen", "kind": "slider", "wording": "Vertrauen Sie uns?", "options": ["Nein", "Ja"], "shows": "none"},
    {"key": "kommentar", "kind": "text", "wording": "Noch etwas?", "shows": "none"},
]


def assert_german(page):
    assert page.locator("html").get_attribute("lang") == "de"
    text = re.sub(r"(http:/)?/\S+|\w*\d\w*", "", page.evaluate(WORDS_ON_THE_PAGE))  # links and keys
    assert set(re.findall(r"\w+", text.lower())) & ENGLISH == set()


def german_study():
    bodies = [f"Der Film Nummer {number} hat uns sehr gut gefallen." for number in range(40)]
    run = make_run(make_dataset(bodies), "tausch", [body.replace("sehr", "äußerst") for body in bodies])
    own = [*SURVEY, *({"key": key, "page": "lineup"} for key in ("naturalness", "grammar", "marking"))]
    counts = dict.fromkeys(("lineup", "label", "pair", "similarity"), 1)
    return open_study([run], language="de", own_questions=own, per_volunteer=counts, texts_per_method=8)


def answer(page, shown):
    for name, given in shown.answers().items():
        if page.locator(f"[name={name}][type=range]").count():
            page.locator(f"[name={name}]").fill(str(given))
        elif isinstance(given, int):
            page.locator(f'[name={name}][value="{given}"]').check()
    page.locator(".step button").click()
    expect(page.locator(f'[name=step][value="{shown.key}"]')).to_have_count(0)


@pytest.mark.parametrize("width", [1280, 360])
def test_a_german_study_has_no_english_on_any_page(browser, live_server, width):
    study = german_study()
    link = f"{live_server.url}/s/{study.token}/"
    with browser.new_context(viewport={"width": width, "height": 740}, locale="en-GB") as context:
        page = context.new_page()
        page.goto(link)
        assert_german(page)
        for step in ("Nein, danke", "Anders überlegt?", "Ich willige", "Pause machen", "Weitermachen"):
            page.locator("a, button").filter(has_text=step).click()
            page.wait_for_load_state()
            assert_german(page)

        seen = []
        while (shown := settled(page)).key:
            assert_german(page)
            seen.append(shown.html)
            if "Aufmerksamkeitsprüfung" in shown.html:
                audit(page)
                page.locator(".step button").click()
                assert (
                    page.locator("input:invalid").first.evaluate("each => each.validationMessage").startswith("Bitte")
                )
            answer(page, shown)
        assert all(any(word in html for html in seen) for word in ("Aufmerksamkeitsprüfung", "Übung", "Noch etwas?"))
        expect(page.get_by_role("heading", name="Vielen Dank")).to_be_visible()
        assert_german(page)

        for step in ("Widerrufen und", "Widerrufen und"):
            page.locator("a, button").filter(has_text=step).click()
            page.wait_for_load_state()
            assert_german(page)
        page.goto(link)
        assert_german(page)
        close(study)
        context.clear_cookies()
        page.goto(link)
        expect(page.get_by_role("heading", name="Diese Studie ist beendet")).to_be_visible()
        assert_german(page)


@pytest.mark.parametrize("width", [320, 390, 1280])
def test_an_option_breaks_inside_a_word_only_if_that_is_wider_than_the_page(browser, live_server, width):
    options = ["Wirtschaft", "Wissenschaft & Technik", "Tippfehler", "Unwahrscheinlich", "Welt"]
    own = [
        {"key": kind, "kind": kind, "wording": "Was?", "options": options + more, "page": "similarity", "shows": "both"}
        for kind, more in {"choice": [], "rating": [], "checklist": ["W" * 100]}.items()
    ]
    study = open_study(make_runs(20), language="de", own_questions=own, per_volunteer={"similarity": 3}, practice=False)
    with browser.new_context(viewport={"width": width, "height": 740}) as context:
        page = context.new_page()
        page.goto(f"{live_server.url}/s/{study.token}/")
        page.get_by_role("button", name="Ich willige").click()
        page.get_by_role("button", name="Beginnen").click()
        expect(page.get_by_role("button", name="Weiter")).to_be_visible()
        assert page.evaluate(BROKEN_WORDS) == ["W" * 100]
        assert page.evaluate("document.documentElement.scrollWidth") == width


def test_a_right_to_left_text_starts_on_the_right_though_it_begins_with_a_latin_name(browser, live_server):
    bodies = [f"Anna{number} אמרה שהסרט היה טוב מאוד." for number in range(20)]
    run = make_run(make_dataset(bodies), "swaps", [body.replace("Anna", "Dana") for body in bodies])
    study = open_study([run], per_volunteer={"similarity": 3}, practice=False)
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{live_server.url}/s/{study.token}/")
        page.get_by_role("button", name="I agree").click()
        page.get_by_role("button", name="Begin").click()
        line, name = (page.locator(selector).first.bounding_box() for selector in (".prose", ".prose mark"))
    assert name["x"] + name["width"] == pytest.approx(line["x"] + line["width"], abs=3)
