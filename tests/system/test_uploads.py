"""A large upload in a browser, through a real worker."""

import gzip
import random

from playwright.sync_api import expect


def test_a_large_file_is_previewed_and_imported_by_the_worker(installation, browser, tmp_path):
    generator = random.Random(0)
    rows = "".join(f"{generator.randbytes(400).hex()};{number % 2}\n" for number in range(3000))
    path = tmp_path / "films.csv.gz"
    path.write_bytes(gzip.compress(f"opinion;stars\n{rows};1\n".encode()))
    address, page = installation.serve(), browser.new_page()
    installation.sign_in(page, address)

    page.goto(f"{address}/admin/texts/upload/")
    page.get_by_label("File").set_input_files(path)
    page.get_by_role("button", name="Preview").click()
    page.get_by_label("Text", exact=True).select_option("opinion")
    page.get_by_label("Label", exact=True).select_option("stars")
    page.get_by_role("button", name="Preview with these choices").click()
    expect(page.get_by_role("row", name="The text is empty. 3002")).to_be_visible(timeout=30_000)
    page.get_by_role("button", name="Import 3,000 texts").click()
    expect(page.get_by_role("heading", name="films", exact=True)).to_be_visible(timeout=30_000)

    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    again = installation.json("import_texts", download.value.path(), "--name", "again")
    assert (again["name"], again["imported"], again["created"]) == ("films", 3000, False)
