from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from attacks.engine.metrics.summary import describe_run
from attacks.engine.recipes import CONSTRAINTS, EDITS, LEXICONS, METHODS, PRESETS, Recipe
from attacks.management import base
from attacks.management.completing import complete_runs
from attacks.management.output import output_format, write_output
from attacks.services.datasets import dataset_named
from attacks.services.exports import RUN_FORMATS, export_run
from attacks.services.run_options import RUN_OPTIONS
from attacks.services.runs import run_named, start_runs
from attacks.services.summaries import summary_of

# What the shell may give for an option that is chosen by name.
NAMES = {
    "victim": base.ANY_VICTIM,
    "preset": ", ".join(PRESETS),
    "edits": f"any of {', '.join(EDITS)} or module:Class, with commas between them",
    "lexicon": f"{', '.join(LEXICONS)}, or neighbours or vectors in a file",
    "constraints": f"{', '.join(CONSTRAINTS)}, module:Class, or a metric as module:function=THRESHOLD",
}


class Command(base.Command):
    help = "Attack a sample of a data set. It needs no worker, and any that run will help."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("dataset", nargs="?", help="the name given to import_texts")
        add("--texts-of", metavar="RUN", help="attack exactly the texts of this run or imported log, by name or number")
        methods = f"{', '.join(METHODS)}, or module:function (default: %(default)s)"
        add("--method", default=Recipe.method, metavar="NAME", help=methods)
        for name, option in RUN_OPTIONS.items():
            base.add_option(parser, name, option, NAMES.get(name, ""))
        add("--set", action="append", default=[], metavar="NAME=VALUE", help="a setting of the method, as in lambda=5")
        add("--output", type=Path, metavar="FILE", help="write the examples to a .jsonl, .json or .csv file")
        add("--format", choices=RUN_FORMATS, help="of that file (default: by its ending)")

    def run(self, **options: Any) -> dict[str, Any]:
        format = output_format(options["output"], options["format"])
        [run] = start_runs(
            dataset=dataset_named(options["dataset"]) if options["dataset"] else None,
            texts_of=run_named(options["texts_of"]) if options["texts_of"] else None,
            methods=[options["method"]],
            parameters=dict(setting.partition("=")[::2] for setting in options["set"]),
            from_shell=True,
            **{name: options[name] for name in RUN_OPTIONS if options[name] is not None},
        )
        complete_runs([run])
        if format:
            write_output(options["output"], export_run(run, format))
        summary = asdict(summary_of(run))
        return {
            "run": run.pk,
            **summary,
            "training_texts_left_out": run.training_texts_left_out,
            "class_map": run.class_map,
        }

    def describe(self, result: dict[str, Any]) -> str:
        return describe_run(f"Run {result['run']}", result, result["training_texts_left_out"], result["class_map"])
