"""What Celery and the database add to the engine's own time, and what a second worker gains.

All attack the 5,000 IMDB reviews that the bundled victim was not trained on. The engine alone is a plain loop over
texts in memory, with its model loaded. A run is timed from its creation to its end, so sampling and loading the model
count against it. By default on the embedded broker and SQLite; --compose uses docker-compose.yml's services.
"""

import argparse
import csv
import gzip
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from tests.system.installation import Installation
from tests.system.stack import Stack

MOST_OVERHEAD, LEAST_SPEED_UP = 0.25, 1.7


def time_run(method: str) -> dict[str, float]:
    """Called inside the installation, like `time_engine`."""
    from attacks.models import Dataset
    from attacks.services.runs import start_runs

    [run] = start_runs(dataset=Dataset.objects.get(), methods=[method])
    while run.unfinished:
        time.sleep(1)
        run.refresh_from_db()
    seconds = (run.finished_at - run.created_at).total_seconds()
    return {
        "seconds": seconds,
        "texts": run.examples.count(),
        "flips": run.examples.filter(outcome="successful").count(),
    }


def time_engine(method: str, reviews: str) -> dict[str, float]:
    from attacks.engine.attack import Attack
    from attacks.engine.recipes import Recipe
    from attacks.engine.text.words import digest
    from attacks.engine.victims import load_victim

    attack = Attack(load_victim("imdb-cnn"), Recipe(method))
    with gzip.open(reviews, "rt", encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if not attack.victim.trained_on(digest(row["text"]))]
    began, cpu = time.perf_counter(), time.process_time()
    outcomes = [attack.run(row["text"], row["label"]).outcome for row in rows]
    seconds, cpu = time.perf_counter() - began, time.process_time() - cpu
    return {"seconds": seconds, "cpu": cpu, "texts": len(rows), "flips": outcomes.count("successful")}


@contextmanager
def installed(compose: bool) -> Iterator[Installation]:
    with TemporaryDirectory() as folder:
        if compose:
            with Stack(Path(folder)) as stack:
                yield stack.installation
        else:
            with closing(Installation(Path(folder))) as installation:
                installation.environment["OMP_NUM_THREADS"] = "1"
                yield installation


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--method", default="greedy")
    parser.add_argument("--compose", action="store_true")
    options = parser.parse_args()
    reviews = str(options.data / "imdb" / "train.csv.gz")
    with installed(options.compose) as installation:
        installation.json("import_texts", reviews, "--name", "imdb")
        results = {"engine alone": installation.call(time_engine, options.method, reviews)}
        installation.start("sweeper")
        for title, count in [("one worker", 1), ("two workers", 2)]:
            workers = [installation.start("worker") for _ in range(count)]  # new ones, so that none has warm caches
            time.sleep(3)
            results[title] = installation.call(time_run, options.method)
            results[title]["cpu"] = sum(sum(psutil.Process(worker.popen.pid).cpu_times()[:2]) for worker in workers)
            for worker in workers:
                worker.kill()
    for title, result in results.items():
        print("{:<13}{seconds:6.1f} s {cpu:6.1f} CPU s  {texts:,} texts  {flips:,} flipped".format(title, **result))
    if len({(result["texts"], result["flips"]) for result in results.values()}) > 1:
        sys.exit("They did not all give the same result.")
    engine, one, two = (result["seconds"] for result in results.values())
    print(f"Celery and the database add {one / engine - 1:.0%} (target: at most {MOST_OVERHEAD:.0%}).")
    print(f"Two workers are {one / two:.2f} times as fast as one (target: at least {LEAST_SPEED_UP}).")
    sys.exit(one / engine - 1 > MOST_OVERHEAD or one / two < LEAST_SPEED_UP)


if __name__ == "__main__":
    main()
