"""How often the default attack succeeds, and how many of 100 of its swaps, drawn at random, read naturally.

    python -m benchmarks.naturalness [--draw]

The verdicts in naturalness.csv are model-labelled. A swap is natural if a fluent writer could have written it there,
with the same meaning. After a change to the lexicon, --draw writes a fresh sample, which then needs new verdicts.
"""

import argparse
import csv
import random
from pathlib import Path

from attacks.engine.attack import Attack
from attacks.engine.metrics.intervals import wilson
from attacks.engine.text.words import readable
from benchmarks.reviews import correct_reviews

SAMPLE = Path(__file__).with_suffix(".csv")
REVIEWS, SWAPS, SEED = 500, 100, 3


def in_context(result, edit):
    """A repaired article is shown as it was."""
    before, after = readable(result.original[: edit.start]).split(), readable(result.original[edit.end :]).split()
    return " ".join([*before[-7:], f"[{edit.old} -> {edit.new}]", *after[:6]])


def share(count, total):
    low, high = wilson(count / total, total)
    return f"{count} of {total}: {count / total:.1%} ({low:.1%} to {high:.1%})"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--draw", action="store_true", help="replace the sample with a fresh one, without verdicts")
    options = parser.parse_args()

    attack = Attack()
    results = [attack.run(*review) for review in correct_reviews(attack.victim, options.data, REVIEWS, SEED)]
    flipped = [result for result in results if result.edits]
    swaps = [(result, edit) for result in flipped for edit in result.edits if edit.old.lower() not in ("a", "an")]
    drawn = [in_context(*swap) for swap in random.Random(SEED).sample(swaps, SWAPS)]
    print(f"Flipped {share(len(flipped), len(results))}, with {len(swaps) / len(flipped):.1f} swaps each")
    if options.draw:
        with SAMPLE.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([("model_label", "swap"), *(("", swap) for swap in drawn)])
        return
    with SAMPLE.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    if [row["swap"] for row in rows] != drawn or not all(row["model_label"] for row in rows):
        raise SystemExit("The labelled sample is not what the attack makes now. Draw a fresh one, and label it.")
    print(f"Natural {share(sum(row['model_label'] == 'natural' for row in rows), len(rows))}")


if __name__ == "__main__":
    main()
