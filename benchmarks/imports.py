"""Times `advstudy import_texts` as a user runs it, on the 25,000 IMDB reviews and on ten times as many.

Each import gets a new installation and its start-up counts. The baseline is pandas loading the same file into SQLite,
with no checks and in one transaction. Set DATABASE_URL to a PostgreSQL server to time that instead of SQLite.
"""

import argparse
import csv
import gzip
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tests.system.installation import Installation, new_database

BASELINE = "import sys, sqlite3, pandas; pandas.read_csv(sys.argv[1]).to_sql('texts', sqlite3.connect(sys.argv[2]))"


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(command: list[str], environment: dict[str, str]) -> tuple[Cost, bytes]:
    started = time.perf_counter()
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024), output


def write_copies(reviews: Path, copies: int, path: Path) -> None:
    """Each copy differs, so that nothing gains from repeats."""
    with path.open("w", encoding="utf-8", newline="") as output:
        writer = csv.writer(output)
        writer.writerow(["text", "label"])
        for copy in range(copies):
            with gzip.open(reviews, "rt", encoding="utf-8", newline="") as source:
                writer.writerows((f"{row['text']} {copy}", row["label"]) for row in csv.DictReader(source))


def time_import(reviews: Path, copies: int) -> Cost:
    with TemporaryDirectory() as name, new_database(os.environ.get("DATABASE_URL", "")) as database:
        folder = Path(name)
        path = folder / "reviews.csv"
        write_copies(reviews, copies, path)
        installation = Installation(folder, database)
        installation.run("migrate")
        command = [*installation.command, "import_texts", str(path), "--name", "reviews", "--json"]
        ours, output = measure(command, installation.environment)
        baseline, _ = measure([sys.executable, "-c", BASELINE, str(path), str(folder / "pandas")], dict(os.environ))
    for title, cost in [("advstudy", ours), ("pandas", baseline)]:
        print(
            f"{json.loads(output)['imported']:>9,} reviews  {title:<9}"
            f"{cost.seconds:6.1f} s {cost.cpu_seconds:6.1f} CPU s {cost.megabytes:6.0f} MB"
        )
    return ours


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    reviews = parser.parse_args().data / "imdb" / "train.csv.gz"
    usual, large = time_import(reviews, 1), time_import(reviews, 10)
    growth = large.seconds / usual.seconds
    print(
        f"Usual size: {usual.seconds:.1f} s (target: under 5). Ten times it: {growth:.1f} times as long (at most 12)."
    )
    sys.exit(usual.seconds >= 5 or growth > 12)


if __name__ == "__main__":
    main()
