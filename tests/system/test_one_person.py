"""Who is let in as whom, and what the researcher can do about it, in Chromium."""

from contextlib import ExitStack

import pytest
import requests
from playwright.sync_api import expect

from annotation.models import Volunteer
from annotation.services.studies import invite
from tests.annotation.factories import answer, arrive, open_study
from tests.annotation.pages import Page


@pytest.fixture
def new_page(browser, live_server):
    """Each call is another browser."""
    with ExitStack() as contexts:
        yield lambda: contexts.enter_context(browser.new_context(base_url=live_server.url)).new_page()


@pytest.fixture
def dashboard(new_page, live_server, researcher):
    page = new_page()
    page.context.add_cookies([{"name": "sessionid", "value": researcher.session.session_key, "url": live_server.url}])
    return page


def press(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name).click()


def take_part(page, link, steps):
    page.goto(link)
    press(page, "I agree")
    volunteer = answer(Volunteer.objects.last(), steps)
    page.reload()
    return volunteer


def test_the_next_person_at_a_browser_is_asked_and_gives_their_own_consent(new_page):
    page, link = new_page(), f"/s/{open_study().token}/"
    first = take_part(page, link, 5)

    page.goto(link)
    assert first.token not in page.content()
    press(page, "Yes, carry on")
    assert first.token in page.url
    page.goto(link)
    press(page, "No, start anew")
    press(page, "I agree")

    assert Volunteer.objects.exclude(pk=first.pk).get().token in page.url


def test_back_after_clearing_shows_no_private_link_which_still_works_elsewhere(new_page):
    page = new_page()
    first = take_part(page, f"/s/{open_study().token}/", 1000)
    press(page, "Withdraw", "link")
    press(page, "Back", "link")
    press(page, "Clear it")

    for _ in range(3):
        page.go_back()
        assert first.token not in page.url + page.content()

    (page := new_page()).goto(f"/v/{first.token}/")
    expect(page.get_by_role("link", name="erase my answers")).to_be_visible()


def test_a_used_invitation_opened_elsewhere_cannot_erase(new_page):
    [invitation] = invite(open_study(entry="invitation"), count=1)
    owner, other, link = new_page(), new_page(), f"/i/{invitation.token}/"
    volunteer = take_part(owner, link, 5)

    other.goto(link)
    press(other, "Take a break", "link")
    other.request.post(other.url, form={"withdraw": "yes"})
    owner.goto(link)

    assert volunteer.token not in other.url + other.content()
    assert volunteer.answers.count() == 3
    assert volunteer.token in owner.url


def test_consent_needs_no_cookies(live_server):
    link = f"{live_server.url}/s/{open_study().token}/"

    form = Page(requests.get(link).text).fields | {"consent": "yes"}

    assert Page(requests.post(link, form, headers={"Origin": live_server.url}).text).key


def test_signing_in_in_another_tab_does_not_spoil_the_consent_form(new_page, admin_user):
    page = new_page()
    page.goto(f"/s/{open_study().token}/")
    tab = page.context.new_page()
    tab.goto("/admin/login/")
    tab.get_by_label("Username").fill(admin_user.username)
    tab.get_by_label("Password").fill("password")
    press(tab, "Sign in")
    assert "login" not in tab.url

    press(page, "I agree")

    expect(page.get_by_role("button", name="Begin")).to_be_visible()


def test_a_leaked_link_is_replaced_and_those_who_came_by_it_are_excluded_together(dashboard, new_page):
    study, visitor = open_study(), new_page()
    old_link = f"/s/{study.token}/"
    honest = take_part(visitor, old_link, 1000)
    for _ in range(3):
        arrive(study)

    dashboard.goto(f"/admin/studies/{study.pk}/")
    press(dashboard, "Replace the link", "link")
    press(dashboard, "Replace the link")
    new_link = dashboard.get_by_label("Link for volunteers").input_value()
    for link in ["See the volunteers", "No answers", "Tick all"]:
        press(dashboard, link, "link")
    dashboard.get_by_label("Reason").fill("A leaked link")
    press(dashboard, "Exclude")

    assert list(study.volunteers.filter(excluded=False)) == [honest]
    assert study.places.exclude(holder=None).count() == 10
    visitor.reload()
    assert ("Thank you" in visitor.content(), new_link.split("/")[-2] in visitor.content()) == (True, False)
    assert visitor.goto(old_link).status == 404
    assert take_part(visitor, new_link, 0).number == 5


def test_a_researcher_erases_on_request_and_from_prolifics_export(dashboard):
    study = open_study(entry="panel", exit_completed="DONE")
    asked, _, stayer = (answer(arrive(study, panel_id=name)) for name in ("p1", "p2", "p3"))
    export = b"Participant id,Status\np1,APPROVED\np2,RETURNED\np3,TIMED-OUT\n"

    dashboard.goto(f"/admin/studies/{study.pk}/volunteers/")
    press(dashboard, asked.pseudonym, "link")
    press(dashboard, "Erase their answers", "link")
    press(dashboard, "Delete")
    dashboard.goto(f"/admin/studies/{study.pk}/")
    dashboard.get_by_label("export").set_input_files({"name": "p.csv", "mimeType": "text/csv", "buffer": export})
    press(dashboard, "Erase those who returned")

    expect(dashboard.get_by_text("Erased the answers of V002.")).to_be_visible()
    assert set(study.answers.values_list("volunteer", flat=True)) == {stayer.pk}
    assert list(study.volunteers.values_list("outcome", flat=True)) == ["completed", "withdrew", "completed"]
