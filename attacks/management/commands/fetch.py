from argparse import ArgumentParser, RawDescriptionHelpFormatter
from typing import Any

from django.core.management.base import DjangoHelpFormatter

from attacks.engine.resources import HUB_MODELS, RESOURCES
from attacks.management import base

_SUMMARIES = {name: resource.summary for name, resource in RESOURCES.items()} | {
    name: f"{model}, from the Hugging Face hub." for name, model in HUB_MODELS.items()
}


class Command(base.Command):
    help = "Download large resources from their publishers. Those that are there already are left alone."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("names", nargs="+", choices=_SUMMARIES, metavar="NAME", help="one or more of those below")
        parser.epilog = "resources:\n" + "\n".join(f"  {name:24}{summary}" for name, summary in _SUMMARIES.items())
        parser.formatter_class = _Formatter

    def run(self, **options: Any) -> dict[str, Any]:
        from attacks.engine.fetching import fetch  # loads an HTTP client, which the list of commands should not

        return {name: str(fetch(name)) for name in options["names"]}

    def describe(self, result: dict[str, Any]) -> str:
        return "\n".join(f"{name}: {path}" for name, path in result.items())


class _Formatter(DjangoHelpFormatter, RawDescriptionHelpFormatter):
    """Keeps the lines of the list of resources."""
