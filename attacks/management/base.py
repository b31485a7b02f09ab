"""What all of advstudy's commands share: `--json`, plain errors, progress bars and a ready database."""

import json
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import BaseCommand, CommandError
from django.core.serializers.json import DjangoJSONEncoder
from django.db import OperationalError
from kombu.exceptions import OperationalError as BrokerError
from tqdm import tqdm

from attacks import schema
from attacks.engine.options import Option, read_pairs
from attacks.errors import InputError
from attacks.progress import ReportProgress

# Django adds these to every command. They still work, but would bury ours in --help.
_DJANGO_OPTIONS = {
    "--version",
    "--verbosity",
    "--settings",
    "--pythonpath",
    "--traceback",
    "--no-color",
    "--force-color",
}
ANY_VICTIM = "a trained or registered one or endpoint, a Hugging Face name or folder, or module:function"
_PLACEHOLDERS: dict[type, str] = {str: "NAME", dict: "A=B,..."}


class Command(BaseCommand):
    """Subclasses write `run`, which returns the `--json` object, and `describe`, which puts it in words."""

    requires_system_checks = []
    suppressed_base_arguments = _DJANGO_OPTIONS
    needs_database = True
    offers_json = True

    def run(self, **options: Any) -> dict[str, Any] | None:
        raise NotImplementedError

    def describe(self, result: dict[str, Any]) -> str:
        return "\n".join(f"{key.replace('_', ' ').capitalize()}: {value}" for key, value in result.items())

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> Any:
        parser: ArgumentParser = super().create_parser(prog_name, subcommand, **kwargs)
        if self.offers_json:
            parser.add_argument("--json", action="store_true", help="print the result as one JSON object")
        return parser

    def handle(self, *args: Any, **options: Any) -> None:
        with plain_errors():
            if self.needs_database:
                schema.prepare()
            result = self.run(**options)
        if result is not None:
            self.stdout.write(
                json.dumps(result, cls=DjangoJSONEncoder) if options.get("json") else self.describe(result)
            )


def add_option(parser: ArgumentParser, name: str, option: Option, names: str = "") -> None:
    flag = "--" + name.replace("_", "-")
    meaning = (option.help or option.title).rstrip(".")
    help = meaning[0].lower() + meaning[1:] + (f": {names}" if names else "")
    if option.kind is bool:
        parser.add_argument(flag, action="store_true", help=help)
    elif option.kind is list:
        parser.add_argument(flag.removesuffix("s"), flag, action="append", dest=name, metavar="NAME", help=help)
    else:
        default = option.unset or ("none" if option.default is None else option.default)
        read = _pairs if option.kind is dict else option.kind
        metavar = _PLACEHOLDERS.get(option.kind, "N")
        parser.add_argument(flag, type=read, metavar=metavar, help=f"{help} (default: {default})")


def _pairs(text: str) -> dict[str, str]:
    try:
        return read_pairs(text)
    except InputError as error:  # argparse shows the message of no other kind
        raise ArgumentTypeError(error) from None


@contextmanager
def plain_errors() -> Iterator[None]:
    """Faults that are not ours end the command with a message, and no traceback."""
    try:
        yield
    except InputError as error:
        raise CommandError(error) from error
    except ValidationError as error:
        raise CommandError(_in_words(error)) from error
    except OSError as error:
        raise CommandError(f"{error.filename}: {error.strerror}" if error.filename else error) from error
    except OperationalError as error:
        raise CommandError(f"The database is not available: {error}") from error
    except BrokerError as error:
        raise CommandError(f"The broker is not available: {error}") from error
    except KeyboardInterrupt:
        raise CommandError("Stopped.", returncode=130) from None


def _in_words(error: ValidationError) -> str:
    return " ".join(
        message if field == "__all__" else f"{field.replace('_', '-')}: {message}"
        for field, problems in error.update_error_dict({}).items()
        for message in ValidationError(problems).messages
    )


@contextmanager
def progress_bar(title: str, unit: str = "text") -> Iterator[ReportProgress]:
    """Yields `report(done, total)`, which draws on standard error once the work has taken a second."""
    logged = not sys.stderr.isatty()  # where a bar cannot be erased, it must end its line
    with tqdm(desc=title, unit=f" {unit}s", delay=1, leave=logged, mininterval=10 if logged else 0.2) as bar:

        def report(done: int, total: int) -> None:
            bar.total = total or None
            bar.update(done - bar.n)

        yield report
