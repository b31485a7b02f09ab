import pytest
from django.core.cache import cache
from django.test import Client

from tests.annotation.pages import Page


class Visitor:
    """A browser without JavaScript. It keeps every response that it was sent."""

    def __init__(self, address="127.0.0.1"):
        self.client = Client(enforce_csrf_checks=True, REMOTE_ADDR=address)
        self.responses = []

    def open(self, url):
        return self._land(url, self.client.get(url))

    def submit(self, form, url=None, **options):
        url = url or self.url
        return self._land(url, self.client.post(url, form, **options))

    def consent(self, url, choice="yes"):
        return self.submit(self.open(url).fields | {"consent": choice})

    def answer(self, steps=1000, choose=Page.choice):
        while steps and self.page.key:
            steps -= 1
            self.submit(self.page.form(choose(self.page)))
        return self.page

    def _land(self, url, response):
        self.responses.append(response)
        if response.status_code == 303:
            return self.open(response["Location"])
        self.url, self.status, self.page = url, response.status_code, Page(response.text)
        return self.page


@pytest.fixture
def visitor(db):
    """Call it for each new browser."""
    cache.clear()
    return Visitor
