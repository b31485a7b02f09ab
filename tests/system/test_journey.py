"""From an upload to an export, in Chromium, with a real worker."""

import csv
import io
import re

from playwright.sync_api import expect

from tests.samples import REVIEWS

PATIENCE_MS = 240_000


def upload(page, file):
    page.get_by_role("link", name="Upload texts").click()
    page.locator("[type=file]").set_input_files(file)
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name=re.compile(r"^Import [\d,]+ texts")).click()


def attack(page, count):
    page.get_by_role("link", name="Attack these texts").click()
    page.get_by_label("How many").fill(str(count))
    page.get_by_role("button", name="Start").click()
    expect(page.locator(".badge.done")).to_have_count(3, timeout=PATIENCE_MS)  # with no reload


def launch_study(page):
    page.get_by_role("button", name="Make a study").click()
    page.get_by_text("Five minutes").click()
    page.get_by_text("Checks and sampling").click()
    page.get_by_label("Failed checks allowed").fill("1")  # our volunteer does not read
    page.get_by_role("button", name="Save the draft").click()
    page.get_by_role("button", name="Launch").click()
    return page.locator("#link").input_value()


def volunteer(phone, link):
    """Say "modified" or "not" as it comes, rate every pair 4, and give all the text that was shown."""
    phone.goto(link)
    phone.get_by_role("button", name="I agree").click()
    phone.wait_for_url("**/v/**")
    shown = []
    while (step := phone.locator("[name=step]")).count():
        key = step.input_value()
        shown.append(phone.locator("main").inner_text())
        options = phone.locator(".options label")
        if options.count():
            options.nth(3 if options.count() == 5 else len(shown) % 2).tap()
        phone.locator(".step .button.primary").tap()
        expect(phone.locator(f"[name=step][value='{key}']")).to_have_count(0, timeout=PATIENCE_MS)
    return "\n".join([*shown, phone.locator("main").inner_text()])


def test_a_volunteers_answers_reach_the_dashboard_and_the_export(installation, browser):
    address = installation.serve()
    page = browser.new_page()
    page.set_default_timeout(PATIENCE_MS)
    installation.sign_in(page, address)
    upload(page, REVIEWS)
    attack(page, 100)
    link = launch_study(page)

    shown = volunteer(browser.new_page(viewport={"width": 375, "height": 667}, has_touch=True), link)
    assert "Thank you" in shown
    assert "<br" not in shown

    page.get_by_role("link", name="Results").click()
    expect(page.locator("main")).to_contain_text("4.00")
    token = installation.json("add_token", "admin")["token"]
    export = page.request.get(f"{address}/api/v1/answers.csv", headers={"Authorization": f"Bearer {token}"})
    rows = list(csv.DictReader(io.StringIO(export.body().decode("utf-8-sig"))))
    ratings = [(row["method"], row["value"]) for row in rows if row["task"] == "similarity" and row["kind"] == "data"]
    assert sorted(ratings) == [(method, "4") for method in ("cv", "global", "greedy") for _ in range(2)]
