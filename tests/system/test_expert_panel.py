"""A three-person expert panel in Chromium, from the form to its disagreements."""

import pytest
from playwright.sync_api import expect

from tests.annotation.factories import make_runs
from tests.system.test_own_questions import audit
from tests.system.test_volunteering import settled


def answer_until(page, words):
    """Gives the first option each time."""
    while words not in (shown := settled(page)).html:
        if shown.options:
            page.locator('[name=choice][value="1"]').check()
        page.locator(".step button").click()
        expect(page.locator(f'[name=step][value="{shown.key}"]')).to_have_count(0)


def correct_the_last_answer(page):
    page.get_by_role("link", name="Your progress and answers").click()
    expect(page.get_by_role("link", name="Change page")).to_have_count(3)  # the line-up has closed
    audit(page)
    page.get_by_role("link", name="Change page").first.click()
    page.locator('[name=choice][value="5"]').check()
    audit(page)
    page.get_by_role("button", name="Next").click()
    page.get_by_role("link", name="Carry on").click()


@pytest.mark.parametrize("width", [1280, 360])
def test_three_annotators_answer_correct_and_hand_in(browser, live_server, researcher, width):
    make_runs(30)
    with browser.new_context(viewport={"width": width, "height": 740}) as context:
        context.add_cookies([{"name": "sessionid", "value": researcher.session.session_key, "url": live_server.url}])
        page = context.new_page()
        page.goto(f"{live_server.url}/admin/studies/new/?template=experts")
        design = {"Annotators": "A\nB\nC", "Overlap": "100", "Line-up": "6", "Label": "0", "Texts per method": "1"}
        for label, value in design.items():
            page.get_by_label(label, exact=True).fill(value)
        page.get_by_text("Checks and sampling").click()
        page.get_by_label("Start each task with practice").uncheck()
        audit(page)
        page.get_by_role("button", name="Save the draft").click()
        page.get_by_role("button", name="Launch").click()
        links, home = {name: page.get_by_label(name, exact=True).input_value() for name in "ABC"}, page.url

        for name, link in links.items():
            page.goto(link)
            page.get_by_role("button", name="I agree").click()
            answer_until(page, "no longer change your earlier answers")
            page.goto(link)  # on another day
            answer_until(page, "Ready to hand in?")
            if name == "C":
                correct_the_last_answer(page)
            page.get_by_role("button", name="Hand in").click()
            expect(page.get_by_role("heading", name="Thank you")).to_be_visible()

        page.goto(home)
        expect(page.get_by_text("has handed in 9 of 9")).to_have_count(3)
        audit(page)
        page.get_by_role("link", name="Results").click()
        page.get_by_role("link", name="Agreement").click()
        expect(page.get_by_role("row", name="Similarity: A and C")).to_contain_text("66.7%")
        expect(page.get_by_role("heading", name="1 disagreement")).to_be_visible()
        audit(page)
