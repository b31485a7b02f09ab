from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User

from advstudy.accounts.tokens import make_token
from attacks.errors import InputError
from attacks.management import base


class Command(base.Command):
    help = "Make an API token for a user, and print it. It cannot be shown again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--name", default="shell", help="what it is for (default: %(default)s)")
        parser.add_argument("--read-only", action="store_true", help="it may look and export, but change nothing")

    def run(self, **options: Any) -> dict[str, Any]:
        user = User.objects.filter(username=options["username"], is_active=True).first()
        if user is None:
            raise InputError(
                f"Nobody called “{options['username']}” may sign in. Add them with: advstudy add_user NAME"
            )
        token, secret = make_token(user=user, name=options["name"], read_only=options["read_only"])
        return {"username": user.username, "name": token.name, "read_only": token.read_only, "token": secret}

    def describe(self, result: dict[str, Any]) -> str:
        return result["token"]  # alone, for $(advstudy add_token ...)
