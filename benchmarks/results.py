"""Times the results page at 10,000 and 100,000 answers, and the export of 60,000 and 600,000 with their texts.

Requests go through the whole of Django, on a new installation. The baseline is pandas on the same database: bare means
for the page, and one table held in memory for the export. Set DATABASE_URL to a PostgreSQL server to time that.
"""

import argparse
import os
import sys
import time
import tracemalloc
import warnings
from tempfile import TemporaryDirectory
from typing import NamedTuple

import django
import pandas as pd
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from tests.system.installation import new_database

SENTENCES = 16  # about 1,300 characters, the length of an average IMDB review
MEANS = "SELECT volunteer_id, source, method_id, question, value FROM annotation_answer WHERE study_id = {}"
EVERYTHING = """
    SELECT a.*, i.original, i.original AS text FROM annotation_answer a JOIN annotation_item i ON i.id = a.item_id
    WHERE a.study_id = {}
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float  # of this process, so without a PostgreSQL server's

    def __str__(self):
        return f"{self.seconds:.2f} s ({self.cpu_seconds:.2f} CPU)"


def cost(action, repeats):
    """The best of a few tries, since a shared machine only ever adds time."""
    times = []
    for _ in range(repeats):
        started, used = time.perf_counter(), time.process_time()
        action()
        times.append((time.perf_counter() - started, time.process_time() - used))
    return Cost(*map(min, zip(*times, strict=True)))


def read(query, study):
    with warnings.catch_warnings(action="ignore"):  # pandas would rather have SQLAlchemy
        return pd.read_sql(query.format(study.pk), connection.connection)


def time_page(client, study):
    def load():
        assert client.get(reverse("dashboard:results", args=[study.pk])).status_code == 200

    with CaptureQueriesContext(connection) as queries:
        load()
    count = len(queries)
    ours = cost(load, 5)
    baseline = cost(lambda: read(MEANS, study).groupby(["question", "method_id"]).value.mean(), 3)
    print(
        f"Page,   {study.planned_answers:>9,} answers: {ours}, {count} queries; pandas {baseline}",
        flush=True,
    )
    return ours.seconds


def time_export(client, study, extension):
    def download():
        response = client.get(
            reverse("dashboard:results_answers", args=[study.pk]), {"texts": "on", "format": extension}
        )
        return sum(map(len, response.streaming_content))

    def with_pandas():
        frame = read(EVERYTHING, study)
        if extension == "csv":
            frame.to_csv(os.devnull)
        else:
            frame.to_json(os.devnull, orient="records", lines=True, date_format="iso")

    ours = cost(download, 2)
    tracemalloc.start()
    size = download()
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    baseline = f"; pandas {cost(with_pandas, 2)}" if study.planned_answers < 100_000 else ""
    print(
        f"{extension + ',':7} {study.planned_answers:>9,} answers: {ours}{baseline}; "
        f"{size / 1e6:,.0f} MB written with {peak:.1f} MB of memory",
        flush=True,
    )
    return ours.seconds, peak


def run():
    """Models can be imported only once Django is set up."""
    from django.contrib.auth.models import User

    from attacks import schema
    from tests.annotation.answered import answered_study

    schema.prepare()
    client = Client(SERVER_NAME="localhost")
    client.force_login(User.objects.create_user("reader"), backend="django.contrib.auth.backends.ModelBackend")
    met = [time_page(client, answered_study(answers)) < limit for answers, limit in [(10_000, 0.3), (100_000, 0.5)]]
    studies = [answered_study(answers, sentences=SENTENCES) for answers in (60_000, 600_000)]
    for extension in ("csv", "jsonl"):
        (usual, usual_peak), (large, large_peak) = (time_export(client, study, extension) for study in studies)
        met += [usual < 3, large <= 12 * usual, large_peak < 1.5 * usual_peak]
    connection.close()
    return all(met)


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    with TemporaryDirectory() as home, new_database(os.environ.get("DATABASE_URL", "")) as database:
        os.environ.update(ADVSTUDY_HOME=home, DATABASE_URL=database, DJANGO_SETTINGS_MODULE="advstudy.settings")
        django.setup()
        met = run()
    sys.exit(0 if met else "A target was missed.")


if __name__ == "__main__":
    main()
