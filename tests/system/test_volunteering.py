"""The volunteer's pages and the study form, in Chromium."""

from datetime import timedelta

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.db.models import F
from playwright.sync_api import expect

from annotation.models import Answer, Kind, Study, Volunteer
from tests.annotation.factories import make_dataset, make_run, make_runs, open_study, review, variant_of
from tests.annotation.pages import Page

WCAG_22_AA = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]}
EVERY_TASK = {"lineup": 1, "label": 1, "pair": 1, "similarity": 1}


@pytest.fixture
def visit(browser, live_server):
    """Gives a page at the consent form of a new study."""
    contexts = []

    def open_page(design, runs=None, **options):
        study = open_study(runs or make_runs(40, words=140), **design)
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
            page.keyboard.press("2")
            expect(page.get_by_role("radio", checked=True)).to_be_in_viewport()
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
    with page.expect_navigation():
        page.get_by_role("button", name="carry on").click()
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


def test_a_number_of_two_digits_picks_its_option(visit):
    bodies = [review(number) for number in range(28)]
    dataset = make_dataset(bodies, labels=[f"class {letter}" for letter in "abcdefghijklmn"])
    run = make_run(dataset, "greedy", [variant_of(body, 0) for body in bodies])
    page = visit({"per_volunteer": {"label": 6}, "instructed_checks": 0}, [run])
    begin(page)

    for digits in ["12", "1", "2", "10", "19"]:
        page.keyboard.type(digits)
        page.keyboard.press("Enter")
        settled(page)

    assert list(Answer.objects.order_by("position").values_list("choice", flat=True)) == [12, 1, 2, 10, 9]


def test_going_back_without_javascript_ticks_nothing(visit):
    page = visit({"practice": False}, java_script_enabled=False)
    begin(page)
    page.get_by_role("radio").first.check()
    with page.expect_navigation():
        page.get_by_role("button", name="Next").click()

    page.go_back()

    expect(page.get_by_role("radio")).to_have_count(2)
    expect(page.get_by_role("radio", checked=True)).to_have_count(0)


def test_a_reload_keeps_the_time_spent_on_the_page(visit):
    page = visit({"practice": False})
    page.clock.install()
    begin(page)
    Volunteer.objects.update(seen_at=F("seen_at") - timedelta(minutes=5))

    page.clock.fast_forward("01:00")
    page.reload()
    for _ in range(2):
        page.keyboard.press("1")
        page.keyboard.press("Enter")
        settled(page)

    assert [answer.active_ms >= 60_000 for answer in Answer.objects.order_by("position")] == [True, False]


def test_a_hanging_save_says_so_and_the_break_page_claims_nothing_until_it_is_through(visit):
    page = visit({"practice": False})
    begin(page)
    held = []
    page.route("**/v/*/", lambda route: held.append(route))
    page.keyboard.press("2")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("Still saving")

    with page.expect_request("**/v/*/"):
        page.get_by_role("link", name="Take a break").click()
    expect(page.get_by_role("status")).to_contain_text("has not reached us yet")
    assert "are saved" not in page.inner_text("main")
    held[-1].continue_()

    expect(page.get_by_role("status")).to_contain_text("are saved")
    assert Answer.objects.get().choice == 2


def test_on_a_phone_a_long_pair_is_answered_below_its_second_text(visit):
    design = {"practice": False, "per_volunteer": {"similarity": 3}, "fold": False}
    page = visit(design, viewport={"width": 360, "height": 640})
    begin(page)

    expect(page.get_by_text("Scroll down for Text B")).to_be_in_viewport()
    expect(page.get_by_text("Scroll down for Text B")).to_be_visible()
    expect(page.get_by_role("radio").first).not_to_be_in_viewport()
    page.keyboard.press("3")
    expect(page.locator(".texts .card").last).to_be_in_viewport()


def test_folds_open_by_tap_or_keyboard_without_javascript_and_in_the_studys_language(visit):
    design = {"practice": False, "per_volunteer": {"similarity": 3}, "instructed_checks": 0, "language": "de"}
    page = visit(design, java_script_enabled=False)
    for _ in range(2):
        page.locator("button.primary").click()
    texts, switch = page.locator(".texts .card"), page.get_by_label("Ganze Texte zeigen")

    def words_in_view():
        return [len(text.inner_text().split()) for text in texts.all()]

    assert max(words_in_view()) < 20
    switch.press("Space")
    assert min(words_in_view()) > 140
    switch.press("Space")
    page.locator(".fold").last.click()
    assert min(words_in_view()) > 140


def test_the_study_form_replans_as_it_is_changed(browser, live_server, researcher):
    make_runs()
    with browser.new_context() as context:
        context.add_cookies([{"name": "sessionid", "value": researcher.session.session_key, "url": live_server.url}])
        page = context.new_page()
        page.goto(f"{live_server.url}/admin/studies/new/")
        expect(page.locator("#plan")).to_contain_text("minutes each")

        context.set_offline(True)
        page.get_by_label("Volunteers", exact=True).fill("2")
        expect(page.get_by_role("button", name="Update the plan")).to_be_visible()
        expect(page.locator("#plan")).not_to_have_css("opacity", "1")
        context.set_offline(False)
        page.keyboard.press("3")  # and the field keeps the focus
        expect(page.locator("#plan")).to_contain_text("23 volunteers")
        expect(page.locator("#plan")).to_have_css("opacity", "1")
        results = Axe().run(page, options=WCAG_22_AA)
        assert not results.violations_count, results.generate_report()
        page.get_by_role("button", name="Save the draft").click()
        page.get_by_role("button", name="Launch").click()

        expect(page.get_by_label("Link for volunteers")).to_have_value(
            f"{live_server.url}/s/{Study.objects.get().token}/"
        )


def test_the_study_form_offers_the_classes_of_the_ticked_runs_until_names_are_typed(browser, live_server, researcher):
    bodies = [review(number) for number in range(60)]
    make_run(make_dataset(bodies, ["Sports", "World"]), "news", [variant_of(body, 0) for body in bodies])
    make_runs(methods=["films"])
    with browser.new_context() as context:
        context.add_cookies([{"name": "sessionid", "value": researcher.session.session_key, "url": live_server.url}])
        page = context.new_page()
        page.goto(f"{live_server.url}/admin/studies/new/")
        page.get_by_text("Consent and wording").click()
        names = page.get_by_label("Names of the classes")
        page.get_by_label("films on").uncheck()
        page.get_by_label("news on").check()
        expect(names).to_have_value("Sports =\nWorld =")

        names.fill("World = Welt")
        page.get_by_label("films on").check()
        page.wait_for_selector("#plan:not([aria-busy])")
        expect(names).to_have_value("World = Welt")
