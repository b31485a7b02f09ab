from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from attacks.engine.resources import resource_path
from attacks.formats.texts import open_texts, read_texts
from attacks.home import open_home
from attacks.management import base
from attacks.reproduction.plan import FULL, QUICK


class Command(base.Command):
    help = "Train the paper's CNN and rerun its attack experiments. If it is stopped, run it again to resume."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--quick", action="store_true", help="a tenth of the reviews, and a shorter training")
        for option, content, name in (
            ("--imdb", "labelled reviews", "imdb"),
            ("--glove", "starting word vectors", "glove"),
            ("--neighbours", "counter-fitted neighbours", "counter-fitted"),
        ):
            parser.add_argument(option, type=Path, metavar="FILE", help=f"{content}; by default those of fetch {name}")
        parser.add_argument("--output", type=Path, metavar="FOLDER", help="where to keep the results and the report")

    def run(self, **options: Any) -> dict[str, Any]:
        imdb = options["imdb"] or resource_path("imdb")
        vectors = options["glove"] or resource_path("glove")
        neighbours = options["neighbours"] or resource_path("counter-fitted")
        with imdb.open("rb") as file, open_texts(file) as table:
            rows = list(read_texts(table))
        from attacks.reproduction.runner import reproduce  # loads torch, which --help should not

        report = reproduce(
            [row.text for row in rows],
            [row.label for row in rows],
            vectors=vectors,
            neighbours=neighbours,
            size=QUICK if options["quick"] else FULL,
            folder=options["output"] or open_home() / ("reproduction-quick" if options["quick"] else "reproduction"),
            progress_bar=base.progress_bar,
        )
        return {"report": str(report), "markdown": report.read_text(encoding="utf-8")}

    def describe(self, result: dict[str, Any]) -> str:
        return f"{result['markdown']}\nThis report is in {result['report']}"
