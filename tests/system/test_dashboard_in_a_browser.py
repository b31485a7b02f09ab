"""The dashboard does what was asked, once. No worker runs here, so runs and jobs stay waiting."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from playwright.sync_api import expect

from advstudy.dashboard.pages import PAGE_SIZE
from tests.annotation.pages import Page
from tests.samples import as_csv, reviews
from tests.system.installation import migrated

NEVER_ASKED = """[remote]
url = "http://127.0.0.1/classify"
request = { text = "{text}" }
classes = ["neg", "pos"]
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with migrated(tmp_path_factory.mktemp("dashboard")) as site:
        (endpoints := site.folder / "endpoints.toml").write_text(NEVER_ASKED)
        site.environment["ADVSTUDY_ENDPOINTS"] = str(endpoints)
        site.address = site.serve("--workers", 0)
        (path := site.folder / "reviews.csv").write_bytes(as_csv(reviews(30)))
        site.json("import_texts", path, "--name", "reviews")
        yield site


@pytest.fixture
def sign_in(site, browser):
    def sign_in(javascript=True):
        page = browser.new_page(base_url=site.address, java_script_enabled=javascript)
        site.sign_in(page, site.address)
        page.wait_for_url("/admin/")
        return page

    return sign_in


def count(site, table):
    return site.query(f"SELECT count(*) FROM {table}")[0][0]


def click_twice(page, name):
    """The first click's request is served, but the browser drops its reply for that of the second."""

    def send_twice(route):
        route.fetch(max_redirects=0)
        route.continue_()

    page.route(page.url, send_twice, times=1)
    page.get_by_role("button", name=name).click()


def preview(page, rows):
    page.goto("/admin/texts/upload/")
    page.get_by_label("File").set_input_files({"name": "file.csv", "mimeType": "text/csv", "buffer": as_csv(rows)})
    page.get_by_role("button", name="Preview").click()


@pytest.mark.parametrize("javascript", [True, False])
def test_a_double_click_acts_once_and_reports_success(site, sign_in, javascript):
    page, name, runs = sign_in(javascript), f"once-{javascript}", count(site, "attacks_run")
    page.goto("/admin/runs/new/")
    click_twice(page, "Start")
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(3)
    assert count(site, "attacks_run") == runs + 3

    preview(page, [(f"{name} {n}", n % 2) for n in range(4)])
    page.get_by_label("Name of the data set").fill(name)
    click_twice(page, "Import 4 texts")
    expect(page.get_by_role("status")).to_have_text("Imported.")

    page.goto("/admin/victims/new/")
    page.get_by_label("Name").fill(name)
    click_twice(page, "Train")
    expect(page.get_by_role("heading", name=f"Training {name}")).to_be_visible()
    assert count(site, f"attacks_job WHERE title = 'Training {name}'") == 1

    page.goto("/admin/api/")
    page.get_by_label("Name").fill(name)
    click_twice(page, "Make token")
    secret = page.get_by_label("New token").input_value()
    assert requests.get(f"{site.address}/api/v1/runs", headers={"Authorization": f"Bearer {secret}"}).ok
    assert not any(secret.encode() in file.read_bytes() for file in site.home.glob("advstudy.sqlite3*"))


def test_copies_that_arrive_together_all_get_the_one_reply(site, sign_in):
    cookies = {cookie["name"]: cookie["value"] for cookie in sign_in().context.cookies()}
    url = f"{site.address}/admin/api/"
    form = Page(requests.get(url, cookies=cookies).text).fields | {"name": "together"}
    with ThreadPoolExecutor(6) as clicks:
        replies = list(clicks.map(lambda _: requests.post(url, form, cookies=cookies).text, range(6)))
    assert len({re.search(r"advstudy_[0-9a-f]+", reply)[0] for reply in replies}) == 1


def test_ticks_outlast_a_refresh_and_a_turn_of_the_page(sign_in):
    page = sign_in()
    for _ in range(PAGE_SIZE // 3 + 1):
        page.goto("/admin/runs/new/")
        page.get_by_role("button", name="Start").click()
    ticked = page.get_by_role("checkbox", checked=True)
    ticked.first.uncheck()
    for _ in range(2):  # the second request follows the first one's update
        page.wait_for_event("requestfinished", lambda request: request.resource_type == "fetch")
    expect(ticked).to_have_count(2)
    page.get_by_role("button", name="Next").click()
    page.get_by_role("checkbox").first.check()
    page.get_by_role("button", name="Previous").click()
    expect(ticked).to_have_count(2)
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_role("group", name="Figures by run").get_by_role("link")).to_have_count(3)


def test_attack_again_keeps_the_settings_and_the_runs_can_be_told_apart(site, sign_in):
    page = sign_in()
    page.goto("/admin/runs/new/")
    page.get_by_text("Goal, limits and constraints").click()
    page.get_by_label("Target class").fill("spam")
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text('The victim has no class "spam"').first).to_be_visible()
    page.get_by_label("Target class").fill("")
    page.get_by_label("Seed").fill("7")
    page.get_by_role("button", name="Start").click()
    page.get_by_role("link", name="greedy on").first.click()
    first = page.url.split("/")[-2]
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("link", name="Rename").click()
    page.get_by_label("Name").fill("Lucky seven")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Attack again").click()
    expect(page.get_by_label("Seed")).to_have_value("7")
    page.get_by_label("Seed").fill("8")
    page.get_by_role("button", name="Start").click()
    page.locator(f"#pick-{first}").check()
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_role("rowheader", name=re.compile("Lucky seven.*seed 7"))).to_be_visible()
    expect(page.get_by_role("rowheader", name=re.compile("greedy on.*seed 8"))).to_be_visible()
    assert site.query("SELECT name FROM attacks_run GROUP BY name HAVING count(*) > 1") == []


def test_the_ticked_methods_follow_the_victim_and_keep_the_users_own(sign_in):
    def ticked_for(victim):
        page.get_by_label("Victim", exact=True).select_option(victim)
        return [box.get_attribute("value") for box in page.locator("[name=methods]:checked").all()]

    page = sign_in()
    page.goto("/admin/runs/new/")
    assert ticked_for("remote") == ["hybrid"]
    expect(page.locator("[name=methods][value=cv]")).to_be_disabled()
    assert ticked_for("imdb-cnn") == ["greedy", "global", "cv"]
    page.locator("[name=methods][value=pwws]").check()
    assert ticked_for("remote") == ["greedy", "pwws"]


def test_the_page_of_a_run_that_is_deleted_says_so(sign_in):
    page, other = sign_in(), sign_in()
    page.goto("/admin/runs/new/")
    page.get_by_role("button", name="Start").click()
    page.get_by_role("link", name="greedy on").first.click()
    expect(page.get_by_role("heading", name="How it was made")).to_be_visible()
    page.context.set_offline(True)  # or it might see the run cancelled, which comes first, and look no more
    other.goto(f"{page.url}delete/")
    other.get_by_role("button", name="Delete").click()
    other.wait_for_url("/admin/runs/")
    page.context.set_offline(False)
    expect(page.get_by_role("heading", name="Nothing here")).to_be_visible(timeout=30_000)


def test_an_import_keeps_its_name_shows_a_second_one_and_bears_going_back(sign_in):
    page = sign_in()
    for name in ("typed", "second"):
        preview(page, [("A long text. " * 100 + "The very end.", "pos"), ("A short one.", "neg")])
        page.get_by_label("Name of the data set").fill(name)
        page.get_by_role("button", name="Preview with these choices").click()
        expect(page.get_by_label("Name of the data set")).to_have_value(name)
        page.get_by_role("button", name="Import 2 texts").click()
    expect(page.get_by_text("Also imported as second.")).to_be_visible()
    page.get_by_role("link", name="Read all").click()
    expect(page.get_by_text("The very end.")).to_be_visible()
    page.go_back()
    page.go_back()
    expect(page.get_by_role("status")).to_contain_text("has been imported or discarded")


def test_the_attack_form_shows_the_most_queries_as_it_is_filled_in(sign_in):
    page = sign_in()
    page.goto("/admin/runs/new/")
    expect(page.locator("#most-queries")).to_contain_text("No limit")
    page.get_by_text("Goal, limits and constraints").click()
    page.get_by_label("How many").fill("2")
    page.get_by_label("Most queries a text").fill("50")
    expect(page.locator("#most-queries")).to_contain_text("At most 300 queries")
