"""Swaps named entities in AG News items until five attacks have succeeded, and shows them.

python -m benchmarks.entities [--successes 5]
"""

import argparse
import csv
import gzip
import time
from itertools import islice
from pathlib import Path

import nltk

from attacks.engine.attack import Attack
from attacks.engine.recipes import Recipe
from attacks.engine.victims.cnn.training import train_cnn

HELD_OUT = 1_000  # the first items, among them the three of TextAttack's tutorial


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--successes", type=int, default=5)
    options = parser.parse_args()
    nltk.data.path.append(str(options.data.resolve() / "nltk_data"))
    glove = options.data / "glove" / "glove.100d.txt.gz"
    with gzip.open(options.data / "ag-news" / "test.csv.gz", "rt", encoding="utf-8", newline="") as file:
        items = [(row["text"], row["label"]) for row in csv.DictReader(file)]
    victim = train_cnn(*zip(*items[HELD_OUT:], strict=True), vectors=glove)
    print(f"The CNN gets {victim.accuracy:.1%} of its held-out items right.")

    started = time.process_time()
    attack = Attack(victim, Recipe("importance", "loose", str(glove), constraints=["only-entities"]))
    loaded = time.process_time()
    results = enumerate((attack.run(text, label) for text, label in items[:HELD_OUT]), 1)
    successes = list(islice((found for found in results if found[1].outcome == "successful"), options.successes))
    seconds = time.process_time() - loaded
    for _, result in successes:
        swaps = ", ".join(f"{edit.old} -> {edit.new}" for edit in result.edits)
        print(f"\n{result.class_before} -> {result.class_after}: {swaps}\n{result.adversarial}")
    print(
        f"\n{len(successes)} successes in {successes[-1][0]} items took {seconds:.1f} CPU seconds, "
        f"after {loaded - started:.1f} s of loading."
    )


if __name__ == "__main__":
    main()
