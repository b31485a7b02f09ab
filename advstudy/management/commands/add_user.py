import secrets
from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User

from advstudy.accounts.roles import Role, give_role
from attacks.management import base


class Command(base.Command):
    help = "Add a person who may sign in, and print their generated password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        roles = [name.lower() for name in Role.names]
        parser.add_argument("--role", choices=roles, default="researcher", help="default: %(default)s")

    def run(self, **options: Any) -> dict[str, Any]:
        password = secrets.token_urlsafe(12)
        user = User(username=options["username"])
        user.set_password(password)
        user.full_clean()
        give_role(user, Role[options["role"].upper()])
        return {"username": user.username, "role": options["role"], "password": password}
