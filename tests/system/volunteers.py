"""Volunteers who reach a study over real HTTP, as volunteer.js does, and remember what was acknowledged."""

import asyncio
import time
from collections import Counter
from random import Random

import aiohttp

from tests.annotation.pages import Page

SECONDS_TO_KEEP_TRYING = 90


class HttpVolunteer:
    """Use as `async with HttpVolunteer(link) as v: await v.join(); while await v.answer(): ...`"""

    def __init__(self, link, seed=0):
        self.link, self.random = link, Random(seed)
        self.private_link = self.page = None
        self.acknowledged = {}  # step key -> choice, for each answer that the server said it had taken
        self.latencies = []  # in seconds, for each step, retries included
        self.retries = Counter()  # by cause

    async def __aenter__(self):
        self.http = aiohttp.ClientSession(cookie_jar=aiohttp.CookieJar(unsafe=True))
        return self

    async def __aexit__(self, *error):
        await self.http.close()

    async def join(self, double=False):
        """Consent. False if there was no room."""
        consent = Page((await self._request("GET", self.link))[1])
        if "ticket" not in consent.fields:
            return False
        replies = await self._send(self.link, consent.fields | {"consent": "yes"}, double)
        if admitted := [(url, html) for url, html in replies if "/v/" in url]:
            assert len({url for url, _ in admitted}) == 1, "a double click made two volunteers"
            self.private_link, self.page = admitted[0][0], Page(admitted[0][1])
        return bool(admitted)

    async def answer(self, double=False):
        """Take one step, whether or not it asks a question. False if there was none left."""
        if not self.page.key:
            return False
        choice, began = self.page.choice(self.random), time.monotonic()
        replies = await self._send(self.private_link, self.page.form(choice), double, headers={"X-In-Place": "1"})
        self.latencies.append(time.monotonic() - began)
        assert {Page(html).key for _, html in replies} - {self.page.key} == {Page(replies[0][1]).key}
        if choice:
            self.acknowledged[self.page.key] = choice
        self.page = Page(replies[0][1])
        return True

    async def withdraw(self):
        await self._request("POST", f"{self.private_link}leave/", data={"withdraw": "yes"})
        self.acknowledged.clear()

    async def _send(self, url, form, double, **options):
        return await asyncio.gather(*(self._request("POST", url, data=form, **options) for _ in range(1 + double)))

    async def _request(self, method, url, **options):
        """Tries again while the server is down or says 503. Any other failure is a fault."""
        deadline = time.monotonic() + SECONDS_TO_KEEP_TRYING
        while True:
            try:
                async with self.http.request(method, url, **options) as response:
                    html = await response.text()
                if response.status != 503:
                    assert response.status == 200, f"{method} gave {response.status}"
                    return str(response.url), html
                self.retries["503"] += 1
            except aiohttp.ClientError as error:
                self.retries[type(error).__name__] += 1
            assert time.monotonic() < deadline, f"gave up: {self.retries}"
            await asyncio.sleep(0.2)
