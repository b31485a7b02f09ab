"""Attacks DistilBERT SST-2 on IMDB reviews, beside TextAttack's ranking by deletion. One thread each, CPU seconds.

python -m benchmarks.transformer [--short 10] [--full 2] [--count 50] [--peer-results FOLDER]
"""

import argparse
import hashlib
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from statistics import fmean

import torch

from attacks.engine.attack import Attack
from attacks.engine.classes import find_class
from attacks.engine.recipes import Recipe
from attacks.engine.text.english import STOP_WORDS
from attacks.engine.text.words import count_words
from attacks.engine.victims.huggingface import HuggingFaceVictim
from benchmarks.reviews import read_reviews

MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
SHORT = range(40, 71)  # words


def sample(victim, data, count, lengths=range(10**6)):
    """The first reviews in a seeded order that the victim gets right, each with its class."""
    rows = [(text, find_class(label, victim.labels)) for text, label in read_reviews(data)]
    random.Random(0).shuffle(rows)
    fitting = (row for row in rows if count_words(row[0]) in lengths)
    return list(islice((row for row in fitting if victim.logits([row[0]]).argmax() == row[1]), count))


def widen(table, path):
    """Adds the neighbours of each word's neighbours. TextFooler tries 50 words, and the table has at most eight."""
    near = json.loads(table.read_bytes())
    wide = {word: [*first, *(far for each in first for far in near.get(each, ()))] for word, first in near.items()}
    path.write_text(json.dumps(wide))
    return path


def run_ours(victim, recipe, texts):
    attack, lines = Attack(victim, recipe), []
    for text, label in texts:
        started = time.process_time()
        result = attack.run(text, label)
        seconds = time.process_time() - started
        if result.outcome not in ("successful", "failed"):
            raise RuntimeError(f"{result.outcome}: {result.error}")
        flipped = result.outcome == "successful"
        swaps = ", ".join(f"{edit.old} -> {edit.new}" for edit in result.edits)
        print(f"  {count_words(text)} words, {seconds:.1f} s: {swaps or 'failed'}", file=sys.stderr, flush=True)
        lines.append({"flipped": flipped, "edits": len(result.edits), "queries": result.queries, "seconds": seconds})
    return lines


def run_peer(victim, table, texts, options):
    """TextAttack needs minutes for one review, so its results can be kept for the next run on the same texts."""
    task = {
        "model": str(victim.pretrained.folder),
        "table": str(table),
        "stop_words": sorted(STOP_WORDS),
        "texts": texts,
    }
    key = hashlib.sha256(json.dumps([victim.fingerprint, texts]).encode()).hexdigest()[:16]
    kept = options.peer_results and options.peer_results / f"{key}.jsonl"
    if kept and kept.exists():
        output = kept.read_text()
    else:
        peer = options.peers / "textattack"
        output = subprocess.check_output(
            [peer / "bin" / "python", Path(__file__).with_name("textattack_transformer.py")],
            input=json.dumps(task),
            text=True,
            env=os.environ
            | {
                "TA_CACHE_DIR": str(peer / "cache"),
                "NLTK_DATA": str(options.data / "nltk_data"),
                "OMP_NUM_THREADS": "1",
            },
        )
        if kept:
            kept.write_text(output)
    return [json.loads(line) for line in output.splitlines()]


def show(name, lines, peer=None):
    flipped = [line for line in lines if line["flipped"]]
    seconds = fmean(line["seconds"] for line in lines)
    edits = f"{fmean(line['edits'] for line in flipped):.1f}" if flipped else "-"
    ratio = f"{fmean(line['seconds'] for line in peer) / seconds:.0f}x" if peer else ""
    queries = fmean(line["queries"] for line in lines)
    print(
        f"| {name} | {len(flipped)} of {len(lines)} | {edits} | {queries:.0f} | {seconds:.1f} | {ratio} |", flush=True
    )


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--peers", type=Path, default=os.environ.get("PEERS"), required="PEERS" not in os.environ)
    parser.add_argument("--peer-results", type=Path, help="a folder in which to keep TextAttack's results")
    parser.add_argument("--short", type=int, default=10, help="reviews of 40 to 70 words, for both tools")
    parser.add_argument("--full", type=int, default=2, help="reviews of any length, for both tools")
    parser.add_argument("--count", type=int, default=50, help="reviews of any length, for advstudy alone")
    return parser.parse_args()


def main():
    options = parse_options()
    torch.set_num_threads(1)
    victim = HuggingFaceVictim(MODEL)
    table = options.data.resolve() / "counter-fitted" / "neighbours.json"
    full = sample(victim, options.data, max(options.full, options.count))
    print("| Reviews and search | Flipped | Edits | Queries | Seconds a review | Speed |\n|---|---|---|---|---|---|")
    for size, texts in {
        "Short": sample(victim, options.data, options.short, SHORT),
        "Full": full[: options.full],
    }.items():
        if texts:
            peer = run_peer(victim, table, texts, options)
            show(f"{size}, TextAttack", peer)
            show(f"{size}, best-first", run_ours(victim, Recipe("best-first", "loose", str(table)), texts), peer)
    if options.count:
        with tempfile.TemporaryDirectory() as folder:
            recipe = Recipe("best-first", "loose", str(widen(table, Path(folder, "wide.json"))))
            show("Full, best-first, wider table", run_ours(victim, recipe, full[: options.count]))


if __name__ == "__main__":
    main()
