from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from attacks.management import base
from attacks.management.completing import complete_runs
from attacks.management.output import output_format, write_output
from attacks.services.paper_tables import PAPER_FORMATS
from attacks.services.run_options import SAMPLE_OPTIONS
from attacks.services.runs import run_named
from attacks.services.transfer import start_transfer, transfer_cells, transfer_table


class Command(base.Command):
    help = "Print how often the variants of some runs fool some victims, evaluating what has not been yet."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("runs", nargs="+", metavar="RUN", help="a run or imported log, by name or number")
        add("--victim", action="append", required=True, metavar="NAME", help=f"once for each: {base.ANY_VICTIM}")
        base.add_option(parser, "class_map", SAMPLE_OPTIONS["class_map"])
        add("--output", type=Path, metavar="FILE", help="write the table to a .tex, .csv, .json or .jsonl file")

    def run(self, **options: Any) -> dict[str, Any]:
        runs, victims = [run_named(name) for name in options["runs"]], options["victim"]
        format = output_format(options["output"], offered=PAPER_FORMATS)
        complete_runs(start_transfer(runs=runs, victims=victims, class_map=options["class_map"] or {}, from_shell=True))
        cells = transfer_cells(runs, victims)
        if format:
            write_output(options["output"], transfer_table(cells).export(format))
        return {"cells": cells}

    def describe(self, result: dict[str, Any]) -> str:
        return transfer_table(result["cells"]).plain()
