"""Volunteers who keep answering in the background while a test breaks things."""

import asyncio
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from tests.system import studies
from tests.system.installation import wait_until
from tests.system.volunteers import HttpVolunteer


class Load:
    """For the length of a `with` block, `at_once` volunteers answer, each replaced by a newcomer when done."""

    def __init__(self, link, at_once=6, pause=0.0):
        self.link, self.at_once, self.pause = link, at_once, pause
        self.volunteers = []
        self._stopping = threading.Event()

    def __enter__(self):
        self._thread = ThreadPoolExecutor(1)
        self._outcome = self._thread.submit(asyncio.run, self._run())
        return self

    def __exit__(self, failed, *details):
        """Each finishes the answer in hand, so that afterwards whatever was sent has been acknowledged."""
        self._stopping.set()
        self._thread.shutdown(wait=not failed)
        if not failed:
            self._outcome.result()

    @property
    def acknowledged(self):
        return sorted([*answer] for volunteer in self.volunteers for answer in volunteer.acknowledged.copy().items())

    @property
    def retries(self):
        return sum((volunteer.retries.copy() for volunteer in self.volunteers), Counter())

    def wait_for(self, condition):
        wait_until(lambda: (self._outcome.done() and self._outcome.result()) or condition())

    def wait_for_answers(self, count):
        goal = len(self.acknowledged) + count
        self.wait_for(lambda: len(self.acknowledged) >= goal)

    def check_nothing_lost_or_doubled(self, installation):
        assert sorted(installation.call(studies.stored_answers)) == self.acknowledged
        assert installation.call(studies.audit, False)["broken"] == []
        assert installation.query("SELECT count(*) FROM annotation_volunteer") == [(len(self.volunteers),)]

    async def _run(self):
        await asyncio.gather(*(self._one_after_another() for _ in range(self.at_once)))

    async def _one_after_another(self):
        while not self._stopping.is_set():
            async with HttpVolunteer(self.link, seed=len(self.volunteers)) as volunteer:
                self.volunteers.append(volunteer)
                assert await volunteer.join(), "the study is too small for this test"
                while not self._stopping.is_set() and await volunteer.answer():
                    await asyncio.sleep(self.pause)
