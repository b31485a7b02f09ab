import re

from tests.manual import DOCS, check_api_example


def test_the_manuals_example_goes_from_a_file_to_a_table(installation):
    check_api_example(DOCS / "api.md", installation, installation.serve())


def test_a_token_from_the_dashboard_works_in_the_reference_with_no_third_party(installation, browser):
    address = installation.serve()
    page = browser.new_page()
    requested, complaints = [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error.message))
    installation.sign_in(page, address)
    page.get_by_role("link", name="API", exact=True).click()
    page.get_by_label("Name").fill("browser")
    page.get_by_role("button", name="Make token").click()
    secret = page.get_by_label("New token").input_value()

    page.get_by_role("link", name="API reference").click()
    page.get_by_role("button", name="Authorize").first.click()
    page.get_by_label("auth-bearer-value").fill(secret)
    page.get_by_role("button", name="Apply credentials").click()
    page.get_by_role("button", name="Close", exact=True).last.click()
    page.get_by_text("Check a token").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    page.locator(".live-responses-table").get_by_text('"browser"').wait_for()
    assert complaints == []
    assert all(url.startswith((address, "data:", "blob:")) for url in requested)


def test_a_command_starts_without_the_apis_libraries(installation):
    installation.environment["PYTHONPROFILEIMPORTTIME"] = "1"
    installation.json("add_user", "ada")
    finished = installation.run("add_token", "ada")
    assert finished.returncode == 0 and "django.db" in finished.stderr
    assert not re.search(r"\b(rest_framework|drf_spectacular)\b", finished.stderr)
