"""A PostgreSQL and a Redis of a test's own, which it may kill."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psycopg
import pytest
import redis

from tests.system.installation import wait_until


def program(name):
    """Its path. Without it the test is skipped, or in CI fails."""
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    return shutil.which(name) or shutil.which(name, path=os.pathsep.join(debian)) or give_up(f"needs {name}")


def free_port():
    """Below the range that clients draw theirs from, so that none takes it while its server is down."""
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", 20_000 + secrets.randbelow(12_000))) as listener:
            return listener.getsockname()[1]


class Server:
    account = None

    def __init__(self, command):
        self.command = command
        self.folder = Path(tempfile.mkdtemp(prefix="advstudy-server-"))
        self.log = self.folder / "log"
        if self.account:
            shutil.chown(self.folder, self.account)

    def start(self):
        with self.log.open("a") as log:
            self.popen = subprocess.Popen(self.command, cwd=self.folder, stdout=log, stderr=log, user=self.account)
        wait_until(self._ready)

    def _ready(self):
        assert self.popen.poll() is None, self.log.read_text()
        try:
            self.ping()
        except (psycopg.OperationalError, redis.ConnectionError):
            return False
        return True

    def crash(self):
        self.popen.send_signal(self.fatal_signal)
        self.popen.wait()

    def close(self):
        self.crash()
        shutil.rmtree(self.folder)


class Postgres(Server):
    account = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    fatal_signal = signal.SIGQUIT  # ends every process at once, and the next start recovers as after a power cut

    def __init__(self, user="advstudy", password="only-for-tests", options=()):
        self.port = free_port()
        self.url = f"postgres://{user}:{password}@127.0.0.1:{self.port}/postgres"
        listen = ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        super().__init__([program("postgres"), "-D", "data", *listen, *options])
        (self.folder / "password").write_text(password)
        initdb = [program("initdb"), "--no-sync", "--encoding=UTF8", "--no-locale", "--auth=scram-sha-256"]
        initdb += [f"--username={user}", "--pwfile=password", "data"]
        subprocess.run(initdb, cwd=self.folder, user=self.account, check=True, stdout=subprocess.DEVNULL)
        self.start()

    def ping(self):
        psycopg.connect(self.url).close()


class Redis(Server):
    fatal_signal = signal.SIGKILL

    def __init__(self, password="", options=("--save", "")):
        self.port = free_port()
        self.url = f"redis://:{password}@127.0.0.1:{self.port}/0"
        super().__init__([program("redis-server"), *options, "--bind", "127.0.0.1", "--port", str(self.port)])
        self.client = redis.Redis.from_url(self.url)
        self.start()

    def ping(self):
        self.client.ping()
