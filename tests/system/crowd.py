"""A crowd that fills a study all at once, and badly: some leave, come back, withdraw, fail checks or click twice."""

import asyncio
import sys
from collections import Counter
from random import Random

from tests.system.volunteers import HttpVolunteer

DROP_OUT, COME_BACK, WITHDRAW, CARELESS, DOUBLE = 0.2, 0.3, 0.03, 0.05, 0.1
AGE_LEASES = "UPDATE annotation_volunteer SET seen_at = '2000-01-01' WHERE progress = 'active'"
MOST_WAVES = 30


def serve_in_parallel(installation):
    """Two processes of eight threads, and no sweeper. Gives the address."""
    installation.environment["ADVSTUDY_NEW_VOLUNTEERS_PER_HOUR"] = "100000"
    options = ["--bind", "127.0.0.1:0", "--workers", "2", "--threads", "8", "--keep-alive", "60", "--timeout", "120"]
    server = installation.spawn("web", [sys.executable, "-m", "gunicorn", "advstudy.wsgi", *options])
    return server.printed(r"Listening at: (\S+)")


def fill(installation, link, size):
    """Waves of `size` until nobody gets in. Gives everyone who got in, and a count of what they did."""
    return asyncio.run(_fill(installation, link, size))


async def _fill(installation, link, size):
    random, deeds, everyone, away = Random(0), Counter(), [], []

    async def take_part(volunteer, steps):
        careless = random.random() < CARELESS
        while steps and volunteer.page.key:
            steps -= 1
            if careless:
                volunteer.page.texts = []  # does not read them
            double = random.random() < DOUBLE
            deeds["double submits"] += double
            await volunteer.answer(double)

    async def arrive():
        async with HttpVolunteer(link, seed=random.random()) as volunteer:
            if not await volunteer.join(double=random.random() < DOUBLE):
                deeds["turned away"] += 1
                return
            everyone.append(volunteer)
            await take_part(volunteer, random.randint(1, 14) if random.random() < DROP_OUT else 1000)
            if volunteer.page.key:
                deeds["dropped out"] += 1
                away.extend([volunteer] * (random.random() < COME_BACK))
            elif random.random() < WITHDRAW:
                deeds["withdrew"] += 1
                await volunteer.withdraw()

    async def come_back(volunteer):
        await asyncio.sleep(random.random())  # among the newcomers, who may or may not have their places yet
        deeds["came back"] += 1
        async with volunteer:
            await take_part(volunteer, 1000)

    for _ in range(MOST_WAVES):
        before, returning, away = len(everyone), away, []
        await asyncio.gather(*(arrive() for _ in range(size)), *map(come_back, returning))
        if len(everyone) == before and not returning:
            return everyone, deeds
        with installation.connect() as database:
            database.execute(AGE_LEASES)  # in place of waiting half an hour
    raise AssertionError("the study never filled")
