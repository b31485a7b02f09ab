from argparse import ArgumentParser
from typing import Any

from attacks.formats.file_options import TextFileOptions
from attacks.management import base
from attacks.management.importing import add_file_arguments, describe_reading, file_arguments
from attacks.services.imports.texts import import_texts


class Command(base.Command):
    help = "Make a data set from a table of labelled texts, or from an archive with a folder or file for each class."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--name", required=True, help="what to call the data set")
        add_file_arguments(parser, TextFileOptions)

    def run(self, **options: Any) -> dict[str, Any]:
        with file_arguments(options, TextFileOptions) as arguments:
            return dict(import_texts(**arguments))

    def describe(self, result: dict[str, Any]) -> str:
        if result["created"]:
            headline = f"Imported {result['imported']:,} texts as “{result['name']}”."
        else:
            headline = f"These {result['imported']:,} texts are here already, as “{result['name']}”. Nothing was added."
        labels = ", ".join(f"{label} ({count:,})" for label, count in result["labels"].items())
        return "\n".join([headline, f"Labels: {labels or 'none'}", *describe_reading(result)])
