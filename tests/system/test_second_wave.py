"""A pilot, a second wave with another method, and a follow-up, in Chromium."""

import pytest
from playwright.sync_api import expect

from annotation.models import Study
from tests.annotation.factories import fill, make_runs, open_study
from tests.system.test_own_questions import audit, take_part


def launch_the_draft(page):
    page.get_by_role("button", name="Save the draft").click()
    page.get_by_role("button", name="Launch").click()
    return page.get_by_label("Link for volunteers").input_value()


@pytest.mark.parametrize("width", [1280, 360])
def test_a_pilot_gets_a_second_wave_and_then_a_follow_up(browser, live_server, researcher, width):
    small = {"per_volunteer": {"similarity": 3}, "texts_per_method": 4, "answers_per_item": 1, "practice": False}
    pilot = open_study(make_runs(40)[:2], **small, instructed_checks=0)
    with browser.new_context(viewport={"width": width, "height": 740}) as context:
        context.add_cookies([{"name": "sessionid", "value": researcher.session.session_key, "url": live_server.url}])
        page, volunteer = context.new_page(), context.new_page()
        take_part(volunteer, f"{live_server.url}/s/{pilot.token}/")
        page.goto(f"{live_server.url}/admin/studies/{pilot.pk}/")
        page.get_by_role("link", name="Add a wave").click()
        page.get_by_label("cv on").check()
        expect(page.locator("#plan")).to_contain_text("4 volunteers")
        audit(page)

        volunteer.goto(launch_the_draft(page))
        expect(volunteer.get_by_role("heading", name="You have taken part already")).to_be_visible()
        audit(volunteer)
        fill(Study.objects.get(wave=2))
        page.get_by_role("link", name="Close").click()
        expect(page.get_by_text("is pooled with it and closes too")).to_be_visible()
        page.get_by_role("button", name="Close the study").click()

        page.get_by_role("link", name="Wave 1").click()
        page.get_by_role("link", name="Follow it up").click()
        page.get_by_label("Only texts that no earlier wave showed").check()
        take_part(volunteer, launch_the_draft(page))
        audit(page)

        page.get_by_role("link", name="Wave 1").click()
        page.get_by_role("link", name="See the waves together").click()
        headings = ["Figure", "Pooled (n = 5)", "Wave 1 (n = 1)", "Wave 2 (n = 4)", "Wave 3, a follow-up (n = 1)"]
        expect(page.locator("#waves").get_by_role("columnheader")).to_have_text(headings)
        audit(page)
