from argparse import ArgumentParser
from typing import Any

from attacks.engine.metrics.registry import DEFAULT_METRICS, METRICS
from attacks.formats.text_table import TextTable
from attacks.management import base
from attacks.management.completing import complete_job
from attacks.services.measuring import start_measuring
from attacks.services.runs import run_named
from attacks.services.scores import MetricSummary, show_score, side_by_side, summarise_metrics


class Command(base.Command):
    help = "Compute metrics for each example of some runs, store them, and print their means."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("runs", nargs="+", metavar="RUN", help="a run or imported log, by name or number")
        parser.add_argument(
            "--metric",
            "--metrics",
            action="append",
            dest="metrics",
            metavar="NAME",
            help=f"any of {', '.join(METRICS)} or module:function, with commas between them "
            f"(default: {', '.join(DEFAULT_METRICS)})",
        )

    def run(self, **options: Any) -> dict[str, Any]:
        runs = [run_named(name) for name in options["runs"]]
        job = start_measuring(runs=runs, metrics=options["metrics"] or DEFAULT_METRICS, from_shell=True)
        complete_job(job, "Measuring", "score")
        summaries = summarise_metrics(runs)
        return {"runs": [{"run": run.pk, "name": run.name, "metrics": summaries[run.pk]} for run in runs]}

    def describe(self, result: dict[str, Any]) -> str:
        rows = side_by_side([run["metrics"] for run in result["runs"]])
        header = ["Metric", *(run["name"] for run in result["runs"]), ""]
        table = TextTable(header, [[row.name, *map(_shown, row.summaries), row.about] for row in rows])
        return f"{table.plain()}\nMeans over the successful examples, with 95% intervals."


def _shown(summary: MetricSummary | None) -> str:
    if summary is None or summary["low"] is None:
        return show_score(summary["mean"] if summary else None)
    return f"{show_score(summary['mean'])} ({show_score(summary['low'])} to {show_score(summary['high'])})"
