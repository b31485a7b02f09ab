from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.reports.exports import validated_variants
from annotation.services.studies import study_named
from attacks.management import base
from attacks.management.completing import complete_job, complete_runs
from attacks.models import Hardening, TrainedVictim
from attacks.services.datasets import dataset_named
from attacks.services.defence import defence_report, defence_table
from attacks.services.runs import run_named
from attacks.services.victims import HARDENING_OPTIONS, start_training


class Command(base.Command):
    help = "Train the paper's CNN on a data set, as a victim. A fifth of the texts is held out to measure accuracy."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("dataset", help="the name given to import_texts")
        parser.add_argument("--name", required=True, help="what to call the victim")
        parser.add_argument("--vectors", default="", metavar="FILE", help="starting word vectors, in GloVe's format")
        parser.add_argument("--epochs", type=int)
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument("--output", type=Path, metavar="FILE", help="also write the model to a .safetensors file")
        for name, option in HARDENING_OPTIONS.items():
            base.add_option(parser, name, option)
        parser.add_argument("--harden-from-run", metavar="RUN", help="harden it on this run's successes instead")
        parser.add_argument(
            "--harden-from-study", metavar="STUDY", help="harden it on this study's validated examples instead"
        )

    def run(self, **options: Any) -> dict[str, Any]:
        run, study = options["harden_from_run"], options["harden_from_study"]
        job = start_training(
            dataset=dataset_named(options["dataset"]),
            harden_from_run=None if run is None else run_named(run),
            variants=None if study is None else validated_variants(study_named(study)),
            from_shell=True,
            **{key: options[key] for key in ("name", "vectors", "epochs", "seed", *HARDENING_OPTIONS)},
        )
        complete_job(job, "Training", "step")
        victim = TrainedVictim.objects.get(name=job.result["victim"])
        if options["output"]:
            options["output"].write_bytes(victim.weights)
        result = {"name": victim.name, "labels": victim.labels, "accuracy": victim.accuracy}
        if hardening := Hardening.objects.filter(victim=victim).first():
            complete_runs(list(hardening.runs.order_by("pk")))
            result["hardening"] = defence_report(hardening)
        return result

    def describe(self, result: dict[str, Any]) -> str:
        verdict = f"Trained {result['name']}. It gets {result['accuracy']:.1%} of the held-out texts right."
        if TrainedVictim.objects.defer("weights").get(name=result["name"]).only_guesses:
            verdict += " Guessing does about as well: give it thousands of texts, or starting --vectors."
        return f"{verdict}\n{defence_table(result['hardening']).plain()}" if "hardening" in result else verdict
