from argparse import ArgumentParser
from typing import Any

from django.urls import reverse

from advstudy.accounts.first_user import FIRST_USER, PASSWORD_FILE, first_password
from advstudy.backups.upgrade import upgrade
from advstudy.server import supervisor
from attacks.management import base


class Command(base.Command):
    help = "Run the web server, a worker and the sweeper, until Ctrl-C."
    needs_database = offers_json = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 opens it to your network (default: loopback)")
        parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")
        parser.add_argument("--workers", type=int, default=1, help="worker processes (default: %(default)s)")

    def run(self, **options: Any) -> None:
        upgrade(self.stdout.write)
        with supervisor.running(host=options["host"], port=options["port"], workers=options["workers"]) as address:
            # A server's output ends up in logs, so name the file and not the password.
            if first_password():
                self.stdout.write(f"Sign in as {FIRST_USER}, with the password in {PASSWORD_FILE}")
            self.stdout.write(f"Dashboard: {address}{reverse('dashboard:home')}")
            self.stdout.flush()
            supervisor.wait_for_interrupt()
