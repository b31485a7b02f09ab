from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from attacks.management import base
from attacks.services.datasets import dataset_named


class Command(base.Command):
    help = "Train the paper's CNN on a data set, as a victim. A fifth of the texts is held out to measure accuracy."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("dataset", help="the name given to import_texts")
        parser.add_argument("--name", required=True, help="what to call the victim")
        parser.add_argument("--vectors", default="", metavar="FILE", help="starting word vectors, in GloVe's format")
        parser.add_argument("--epochs", type=int)
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument("--output", type=Path, metavar="FILE", help="also write the model to a .safetensors file")

    def run(self, **options: Any) -> dict[str, Any]:
        dataset = dataset_named(options["dataset"])
        from attacks.services.training import fit_victim, store  # loads torch, which --help should not

        given = {key: options[key] for key in ("name", "vectors", "epochs", "seed") if options[key] is not None}
        with base.progress_bar("Training", "step") as progress:
            victim = fit_victim(dataset=dataset, progress=progress, **given)
        store(victim)
        if options["output"]:
            options["output"].write_bytes(victim.weights)
        return {"name": victim.name, "labels": victim.labels, "accuracy": victim.accuracy}

    def describe(self, result: dict[str, Any]) -> str:
        verdict = f"Trained {result['name']}. It gets {result['accuracy']:.1%} of the held-out texts right."
        if result["accuracy"] < 1.2 / len(result["labels"]):
            verdict += " Guessing does about as well: give it thousands of texts, or starting --vectors."
        return verdict
