"""How long volunteers on SQLite wait while the researcher does the heaviest things that they can."""

import argparse
import os
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import django
import numpy as np

from benchmarks.imports import write_copies
from tests.system.installation import Installation

DELETE = (
    "from attacks.jobs import queue; from attacks.services import deletion;"
    "deletion.delete_dataset(Dataset.objects.get(name='imdb'));"
    "[queue.work(job.pk) for job in Job.objects.unfinished()]"
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    reviews = parser.parse_args().data / "imdb" / "train.csv.gz"
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from tests.system import studies  # these import models
    from tests.system.load import Load

    with TemporaryDirectory() as name, closing(Installation(Path(name))) as installation:
        folder = Path(name)
        write_copies(reviews, 10, folder / "reviews.csv")
        address = installation.serve("--workers", 0)
        link = address + installation.call(studies.open_for, 600)
        failed = False
        for title, *command in [
            ("nothing", "shell", "--command", "import time; time.sleep(5)"),
            ("importing 250,000 reviews", "import_texts", folder / "reviews.csv", "--name", "imdb"),
            ("attacking 2,000 of them", "attack", "imdb", "--method", "greedy", "--count", 2000),
            ("a backup", "backup", folder),
            ("deleting them", "shell", "--command", DELETE),
        ]:
            with Load(link, at_once=10, pause=0.5) as load:
                finished = installation.run(*command)
            assert finished.returncode == 0, finished.stderr
            waits = [1000 * latency for volunteer in load.volunteers for latency in volunteer.latencies]
            median, p95, longest = np.percentile(waits, [50, 95, 100])
            print(
                f"{title:<26}{len(waits):5} steps, {load.retries.total()} errors; "
                f"median {median:4.0f} ms, p95 {p95:4.0f}, longest {longest:5.0f}",
                flush=True,
            )
            failed |= bool(load.retries)
    sys.exit(failed)


if __name__ == "__main__":
    main()
