"""docker-compose.yml without Docker: each service's own command and environment, as processes on loopback."""

import json
import os
import re
import secrets
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

import psycopg

from tests.system.installation import Installation, wait_until
from tests.system.servers import Postgres, Redis, free_port, program

ROOT = Path(__file__).resolve().parents[2]


def compose(*arguments, **variables):
    command = [program("docker-compose"), "--env-file", os.devnull, "--profile", "https", *arguments]
    return subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)


def passwords():
    return {name: secrets.token_hex(24) for name in ("POSTGRES_PASSWORD", "REDIS_PASSWORD")}


def configuration(**variables):
    finished = compose("config", "--format", "json", **passwords(), **variables)
    assert (finished.returncode, finished.stderr) == (0, "")
    return json.loads(finished.stdout)


class Stack(ExitStack):
    """Starts PostgreSQL and Redis and migrates. `variables` stand for the .env file."""

    def __init__(self, folder, **variables):
        super().__init__()
        self.file = configuration(**variables)
        self.services = self.file["services"]
        self.port = free_port()
        self.address = f"http://127.0.0.1:{self.port}"
        self.installation = Installation(folder)

    def __enter__(self):
        with ExitStack() as started:
            database, broker = self.services["postgres"], self.services["redis"]
            user, password = (database["environment"][f"POSTGRES_{name}"] for name in ("USER", "PASSWORD"))
            self.postgres = started.enter_context(closing(Postgres(user, password, database["command"][1:])))
            with psycopg.connect(self.postgres.url, autocommit=True) as server:
                server.execute(f"CREATE DATABASE {user}")  # as the image does
            self.redis = started.enter_context(
                closing(Redis(broker["environment"]["REDISCLI_AUTH"], broker["command"][1:]))
            )
            started.callback(self.installation.close)
            self.installation.environment = self.environment("web")  # as for "docker compose exec web"
            migration = self.up("migrate")
            assert migration.popen.wait() == 0, migration.log.read_text()
            self.push(started.pop_all())
        return self

    def on_loopback(self, text):
        ports = {"postgres:5432": self.postgres.port, "redis:6379": self.redis.port}
        pattern = r"postgres:5432|redis:6379|(?:web|0\.0\.0\.0|127\.0\.0\.1):8000"
        return re.sub(pattern, lambda found: f"127.0.0.1:{ports.get(found[0], self.port)}", text)

    def environment(self, service):
        """The service's own, and what the image adds. Nothing comes from the shell that runs the tests."""
        given = self.services[service]["environment"].items()
        return {name: self.on_loopback(value) for name, value in given if value is not None} | {
            "PATH": os.pathsep.join(
                [str(Path(sys.executable).parent), str(Path(program("postgres")).parent), os.environ["PATH"]]
            ),
            "HOME": str(self.installation.home),
            "ADVSTUDY_HOME": str(self.installation.home),
            "PYTHONPATH": str(ROOT),
            "PYTHONUNBUFFERED": "1",
        }

    def up(self, service, own_disk=False):
        environment = self.environment(service)
        if own_disk:
            environment["HOME"] = environment["ADVSTUDY_HOME"] = tempfile.mkdtemp(dir=self.installation.folder)
        command = list(map(self.on_loopback, self.services[service]["command"]))
        return self.installation.spawn(service, command, environment)

    def healthy(self, service):
        kind, *command = map(self.on_loopback, self.services[service]["healthcheck"]["test"])
        assert kind == "CMD"
        # These two programs would ask the usual ports.
        command[1:1] = {"postgres": ["-p", str(self.postgres.port)], "redis": ["-p", str(self.redis.port)]}.get(
            service, []
        )
        return subprocess.run(command, env=self.environment(service), capture_output=True).returncode == 0

    def serve(self):
        web = self.up("web")
        web.printed("(Booting worker)")
        wait_until(lambda: self.healthy("web"))
        return web

    def up_proxy(self):
        """Caddy issues its own certificate for localhost. Gives the file to trust, which stays out of the system's."""
        home = self.installation.home
        caddyfile = self.on_loopback(self.file["configs"]["caddyfile"]["content"]).replace("$$", "$")
        harmless = "{\nskip_install_trust\nauto_https disable_redirects\ndefault_bind 127.0.0.1"
        (home / "Caddyfile").write_text(caddyfile.replace("{", harmless, 1))
        command = [program("caddy"), "run", "--config", str(home / "Caddyfile")]
        self.installation.spawn("proxy", command, self.environment("proxy")).printed("(certificate obtained)")
        return next(home.rglob("root.crt"))
