"""1,000 phones in one hall, against a web server that may open only 256 files: `advstudy serve`, or Compose's.

All open the link in the same instant, each takes a few steps some seconds apart, and none closes its connection.
Meanwhile as many connections again stay silent.
"""

import argparse
import asyncio
import os
import ssl
import sys
import time
from collections import Counter
from contextlib import AsyncExitStack, ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

import aiohttp
import django
import numpy as np

from tests.system import slow_clients
from tests.system.installation import Installation, Process
from tests.system.servers import free_port
from tests.system.stack import Stack
from tests.system.volunteers import HttpVolunteer

STEPS = 3
SECONDS_APART = 10


async def fill_hall(address: str, path: str, count: int, certificate: str | None) -> list[HttpVolunteer]:
    trust = ssl.create_default_context(cafile=certificate)
    phones = [HttpVolunteer(address + path, seed) for seed in range(count)]

    async def take_part(phone: HttpVolunteer) -> None:
        for _ in range(STEPS):
            await asyncio.sleep(phone.random.uniform(0, 2 * SECONDS_APART))
            assert await phone.answer()

    async with AsyncExitStack() as sessions:
        for phone in phones:
            connector, jar = aiohttp.TCPConnector(ssl=trust, keepalive_timeout=300), aiohttp.CookieJar(unsafe=True)
            session = aiohttp.ClientSession(connector=connector, cookie_jar=jar, headers={"Origin": address})
            phone.http = await sessions.enter_async_context(session)
        began = time.monotonic()
        admitted = await asyncio.gather(*(phone.join() for phone in phones))
        assert all(admitted), f"only {sum(admitted)} got in"
        print(f"  {count:,} were in after {time.monotonic() - began:.0f} s")
        await asyncio.gather(*map(take_part, phones))
    return phones


def measure(installation: Installation, web: Process, address: str, count: int, certificate: str | None = None) -> bool:
    from tests.system import studies  # it imports models

    path, logged = installation.call(studies.open_for, count), web.log.stat().st_size
    with ExitStack() as silent:
        for _ in range(count):
            silent.enter_context(slow_clients.connect(address, certificate))
        phones = asyncio.run(fill_hall(address, path, count, certificate))
    acknowledged = sorted([*answer] for phone in phones for answer in phone.acknowledged.items())
    stored = sorted(installation.call(studies.stored_answers))
    median, p95 = np.percentile([1000 * latency for phone in phones for latency in phone.latencies], [50, 95])
    retries = sum((phone.retries for phone in phones), Counter())
    print(f"  {len(acknowledged):,} answers acknowledged, {len(stored):,} stored; retries: {dict(retries) or 'none'}")
    print(f"  median {median:.0f} ms, p95 {p95:.0f} ms; {web.log.stat().st_size - logged:,} bytes of log")
    return stored == acknowledged


def on_a_laptop(folder: Path, count: int) -> bool:
    with closing(Installation(folder)) as laptop:
        web = laptop.spawn("web", slow_clients.with_few_files([*laptop.command, "serve", "--port", "0"]))
        return measure(laptop, web, web.printed(r"Dashboard: (\S+)/admin/"), count)


def on_compose(folder: Path, count: int) -> bool:
    address = f"https://localhost:{free_port()}"
    with Stack(folder, ADVSTUDY_PUBLIC_URL=address) as stack:
        stack.services["web"]["command"] = slow_clients.with_few_files(stack.services["web"]["command"])
        return measure(stack.installation, stack.serve(), address, count, str(stack.up_proxy()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--phones", type=int, default=1000)
    parser.add_argument("--compose", action="store_true", help="Caddy, gunicorn and PostgreSQL")
    options = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    with TemporaryDirectory() as folder:
        sys.exit(not (on_compose if options.compose else on_a_laptop)(Path(folder), options.phones))


if __name__ == "__main__":
    main()
