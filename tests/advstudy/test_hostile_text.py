"""Markup, formulas and LaTeX stay text in every page, chart, export, file name and redirect."""

import csv
import io
import json
import re
import zipfile
from html.parser import HTMLParser
from urllib.parse import parse_qs, urljoin, urlsplit
from xml.etree import ElementTree

import pytest
from django.urls import reverse

from advstudy.accounts.tokens import make_token
from annotation.services.studies import close, copy_study
from tests.advstudy.world import HOSTILE, PANEL_ID, World, content_of, every_url
from tests.annotation.pages import Page

KINDS = {"text/html": "html", "image/svg+xml": "svg", "application/json": "json", "text/plain": "txt"}


class Markup(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags += [tag, *(name for name, _ in attributes)]
        self.links += [value for name, value in attributes if name in ("href", "src", "action")]


def harm_in(text, kind):
    """What the hostile text would do in a file of this kind."""
    match kind:
        case "html" | "svg":
            if kind == "svg":
                ElementTree.fromstring(text)
            markup = Markup(text)
            harm = [name for name in markup.tags if "xss" in name] + re.findall(r"\(xss:\)14", text)
            return harm + [link for link in markup.links if link.startswith(("xss:", "="))]
        case "csv":
            return [cell for row in csv.reader(io.StringIO(text)) for cell in row if cell.lstrip().startswith("=")]
        case "tex":
            return re.findall(r"\\input\b", text)
        case "md":
            return re.findall(r"(?<!\\)<xss|(?<!\\)\]\(xss:", text)
        case "json" | "jsonl":
            for line in text.splitlines() if kind == "jsonl" else [text]:
                json.loads(line)
        case _:
            assert kind == "txt"
    return []


def files_in(response):
    content, kind = content_of(response), KINDS.get(response["Content-Type"].partition(";")[0])
    if disposition := response.get("Content-Disposition"):
        kind = re.fullmatch(r'(?:attachment|inline); filename="[\w.-]+\.(\w+)"', disposition)[1]
    if kind != "zip":
        return [(content.decode("utf-8-sig"), kind)]
    archive = zipfile.ZipFile(io.BytesIO(content))
    assert all(re.fullmatch(r"(charts/)?[\w-]+\.\w+", name) for name in archive.namelist())
    return [(archive.read(name).decode("utf-8-sig"), name.rpartition(".")[2]) for name in archive.namelist()]


@pytest.fixture
def world(django_user_model):
    return World(django_user_model)


@pytest.mark.parametrize("kind", ["html", "csv", "tex", "md"])
def test_the_text_does_harm_where_nothing_escapes_it(kind):
    assert harm_in(HOSTILE, kind)


@pytest.mark.parametrize("state", ["draft", "open", "closed"])
def test_hostile_text_stays_text_at_every_url(state, world, administrator):
    administrator.defaults["HTTP_AUTHORIZATION"] = f"Bearer {make_token(user=administrator.user, name=HOSTILE)[1]}"
    if state == "closed":
        close(world.study)
    if state == "draft":
        world.by_route["studies/"] = copy_study(world.study).pk
    faults, reached = [], set()
    for url in every_url():
        for path in (paths := world.paths(url, administrator.user)):
            response = administrator.get(path)
            if response["Content-Type"].startswith("text/html"):  # its charts' downloads
                links = Markup(response.text).links
                paths += {urljoin(path, link) for link in links if "svg=" in link}.difference(paths)
            assert response["X-Content-Type-Options"] == "nosniff"
            for text, kind in files_in(response):
                faults += [(path, kind, harm) for harm in harm_in(text, kind)[:1]]
                reached |= {kind} if "xss" in text else set()
    assert faults == []
    assert reached >= {"html", "csv", "json", "jsonl"} | (set() if state == "draft" else {"svg", "tex", "md"})


def test_hostile_text_stays_text_on_a_volunteers_way_and_in_their_exit(world, client):
    link = reverse("volunteer:step", args=[world.volunteer.token])
    while (page := Page(client.get(link).text)).key:
        assert harm_in(page.html, "html") == []
        assert client.post(link, page.answers()).status_code < 400
    assert harm_in(page.html, "html") == []
    [way_out] = [urlsplit(link) for link in Markup(page.html).links if "panel.example" in link]
    assert (way_out.netloc, way_out.path, parse_qs(way_out.query)) == ("panel.example", "/done", {"id": [PANEL_ID]})


def test_hostile_text_in_any_query_stays_text(world, administrator):
    names = ["page", "show", "method", "task", "runs", "step", "next", "outcome", "template", "dataset", "order", "svg"]
    for url in every_url():
        if not url.name.startswith("api:"):
            response = administrator.get(world.paths(url, administrator.user)[0], dict.fromkeys(names, HOSTILE))
            assert [harm for text, kind in files_in(response) for harm in harm_in(text, kind)] == [], url.name
