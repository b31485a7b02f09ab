"""The volunteer's pages and the study form, in Chromium."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from annotation.models import Answer, Kind, Study
from tests.annotation.factories import make_runs, open_study
from tests.annotation.pages import Page

WCAG_22_AA = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]}
EVERY_TASK = {"lineup": 1, "label": 1, "pair": 1, "similarity": 1}


@pytest.fixture
def visit(browser, live_server):
    """Gives a page at the consent form of a new study."""
    contexts = []

    def open_page(design, **options):
        study = open_study(make_runs(40, words=140), **design)
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.goto(f"{live_server.url}/s/{study.token}/")
        return page

    yield open_page
    for context in contexts:
        context.close()


def settled(page):
    page.wait_for_selector("main:not([aria-busy])")
    return Page(page.content())


def begin(page):
    page.get_by_role("button", name="I agree").click()
    page.get_by_role("button", name="Begin").click()
    expect(page.get_by_role("button", name="Next")).to_be_visible()


@pytest.mark.parametrize(("scheme", "width"), [("light", 320), ("dark", 1280)])
def test_every_page_passes_axe_fits_the_screen_and_works_by_keyboard(visit, scheme, width):
    design = {"per_volunteer": EVERY_TASK, "instructed_checks": 0, "answers_per_item": 1}
    page = visit(design, color_scheme=scheme, viewport={"width": width, "height": 600})
    complaints, audited = [], set()
    page.on("console", lambda message: complaints.append(message.text))

    def audit(kind):
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        if kind not in audited:
            audited.add(kind)
            results = Axe().run(page, options=WCAG_22_AA)
            assert not results.violations_count, results.generate_report()

    audit("consent")
    page.keyboard.press("Tab")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    while (shown := settled(page)).key:
        if shown.options:
            expect(page.get_by_role("button", name="Next")).to_be_in_viewport()
            page.keyboard.press("2")
        audit((len(shown.texts), len(shown.options), "Not quite" in shown.html))
        if len(shown.texts) == 2:
            first, second = (card.bounding_box() for card in page.locator(".texts .card").all())
            assert (first["y"] == second["y"]) == (width > 800)
        page.keyboard.press("Enter")
    audit("thanks")
    page.get_by_role("link", name="erase my answers").click()
    audit("leave")

    assert len(audited) >= 9
    assert list(Answer.objects.filter(kind=Kind.DATA).values_list("choice", flat=True)) == [2] * 4
    assert complaints == []


def test_it_works_without_javascript_and_the_back_button_does_no_harm(visit):
    page = visit({"practice": False}, java_script_enabled=False)
    begin(page)

    while (shown := Page(page.content())).key:
        if shown.options:
            page.get_by_role("radio").nth(shown.choice() - 1).check()
        with page.expect_navigation():
            page.locator(".step button").click()
        if Answer.objects.count() == 2:
            page.go_back()

    expect(page.get_by_role("heading", name="Thank you")).to_be_visible()
    assert Answer.objects.exclude(place=None).count() == 10


def test_an_answer_outlives_a_dropped_connection_a_closed_tab_and_a_double_click(visit):
    page = visit({"practice": False})
    context, entry = page.context, page.url
    begin(page)

    def answer_offline(key):
        context.set_offline(True)
        page.keyboard.press(key)
        page.keyboard.press("Enter")
        expect(page.get_by_role("status")).to_contain_text("Your answer is kept")

    answer_offline("1")
    context.set_offline(False)
    settled(page)
    answer_offline("2")
    page.close()
    context.set_offline(False)
    page = context.new_page()
    page.goto(entry)
    settled(page)
    page.get_by_role("radio").first.check()
    page.get_by_role("button", name="Next").dblclick()
    settled(page)

    assert list(Answer.objects.order_by("position").values_list("choice", flat=True)) == [1, 2, 1]


@pytest.mark.parametrize("status", [200, 404])
def test_a_reply_from_something_in_between_is_not_taken_for_the_servers(visit, status):
    page = visit({"practice": False})
    begin(page)
    page.route("**/v/*/", lambda route: route.fulfill(status=status, body="<h1>Hotel Wi-Fi</h1>"), times=1)

    page.keyboard.press("2")
    page.keyboard.press("Enter")

    assert "Hotel" not in settled(page).html
    assert Answer.objects.get().choice == 2


def test_the_study_form_replans_as_it_is_changed(browser, live_server, researcher):
    make_runs()
    with browser.new_context() as context:
        context.add_cookies([{"name": "sessionid", "value": researcher.session.session_key, "url": live_server.url}])
        page = context.new_page()
        page.goto(f"{live_server.url}/admin/studies/new/")
        expect(page.locator("#plan")).to_contain_text("45 volunteers")

        page.get_by_label("Answers per item").fill("4")
        page.keyboard.press("Tab")
        expect(page.locator("#plan")).to_contain_text("60 volunteers")
        results = Axe().run(page, options=WCAG_22_AA)
        assert not results.violations_count, results.generate_report()
        page.get_by_role("button", name="Save the draft").click()
        page.get_by_role("button", name="Launch").click()

        expect(page.get_by_label("Link for volunteers")).to_have_value(
            f"{live_server.url}/s/{Study.objects.get().token}/"
        )
