"""Times the pages, the API and the commands, on 250,000 texts, 5,000-word texts and a million answers.

Requests go through the whole of Django, on a new installation. Set DATABASE_URL to a PostgreSQL server to time that.
"""

import argparse
import os
import subprocess
import sys
import time
from contextlib import chdir
from dataclasses import asdict
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urljoin

import django
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client

from attacks.engine.recipes import METHODS, Recipe
from tests.advstudy.api.endpoints import endpoints
from tests.samples import as_csv, reviews
from tests.system.installation import new_database

SOURCES_OF_A_RUN = 5000
PAGES = """
    . texts/ texts/1/ texts/1/?page=99999 victims/ victims/new/ api/
    runs/ runs/new/ runs/1/ runs/1/?page=99999 runs/examples/1/ runs/compare/?runs=1&runs=2&runs=3
    studies/ studies/new/ studies/new/?runs=1&runs=2 studies/1/ studies/1/volunteers/ studies/volunteers/1/
    studies/items/1/ studies/1/results/ studies/1/results/examples/ studies/1/results/patterns/ studies/1/results/paper/
"""
COPY_EXAMPLE = """
    INSERT INTO attacks_example (run_id, position, text_id, outcome, seconds, words, edit_rate, class_before,
        class_after, error, edit_rows, original, adversarial)
    SELECT %s, id, id, CASE WHEN id %% 4 > 0 THEN 'successful' ELSE 'failed' END, 0.1, 90, 0.01, label, 'other', '',
        '[[0, 6, "Review", "Critique"]]', body, 'Critique' || substr(body, 7)
    FROM attacks_text ORDER BY id LIMIT %s
"""


class Caller:
    def __init__(self, user, secret):
        self.client = Client(SERVER_NAME="localhost", headers={"Authorization": f"Bearer {secret}"})
        self.client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")

    def time(self, method, path, **options):
        """Prints the best of three tries, or the only one of a write or a slow read."""
        url = urljoin("/api/v1/", path)
        tries = []
        while not tries or (method == "GET" and len(tries) < 3 and tries[0][1] < 1):
            started, used = time.perf_counter(), time.process_time()
            response = getattr(self.client, method.lower())(url, **options)
            size = sum(map(len, response))
            tries.append((time.perf_counter() - started, time.process_time() - used))
            assert response.status_code < 400, (url, response.status_code)
        show(*map(min, zip(*tries, strict=True)), f"{method} {url} ({size / 1e6:.2f} MB)")
        return response

    def post(self, path, **body):
        return self.time("POST", path, data=body, content_type="application/json").json()


def show(seconds, cpu, what):
    print(f"{seconds:7.3f} s {cpu:7.3f} CPU  {what}", flush=True)


def command(line):
    """Start-up included."""
    started, used = time.perf_counter(), sum(os.times()[2:4])
    finished = subprocess.run([sys.executable, "-m", "advstudy", *line.split()], capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    show(time.perf_counter() - started, sum(os.times()[2:4]) - used, f"advstudy {line}")


def fill(caller, texts, answers):
    """Models can be imported only once Django is set up."""
    from attacks.jobs import queue
    from attacks.models import Run
    from tests.annotation.answered import answered_study

    rows = [(f"Review {n}. {text}", label) for n, (text, label) in enumerate(islice(cycle(reviews(150)), texts))]
    upload = caller.time("POST", "uploads", data={"kind": "texts", "file": SimpleUploadedFile("a.csv", as_csv(rows))})
    if job := caller.post(f"uploads/{upload.json()['id']}/import", name="reviews")["id"]:
        queue.work(job)
    for method, size in [("greedy", texts), ("global", SOURCES_OF_A_RUN), ("cv", SOURCES_OF_A_RUN)]:
        run = Run(name=method, method=method, recipe=asdict(Recipe(method)), dataset_id=1, victim="imdb-cnn")
        run.size, run.status = size, "done"
        run.save()
        with connection.cursor() as cursor:
            cursor.execute(COPY_EXAMPLE, [run.pk, size])
    answered_study(answers)
    answered_study(720, methods=("pwws", "de"))


def time_reads(caller, answers):
    for endpoint in endpoints():
        elsewhere = endpoint.route.startswith(("uploads/", "victims/", "jobs/")) or endpoint.name == "read_plan"
        if endpoint.method == "GET" and not elsewhere:
            caller.time("GET", endpoint.path())
    for query in [
        "limit=1000&texts=true",
        f"limit=1000&cursor={answers - 2000}",
        "limit=1000&method=cv&task=label",
        "since=2030-01-01",
    ]:
        caller.time("GET", f"studies/1/answers?{query}")
    for path in ["answers?method=pwws", "answers?simulated=true", "runs/1/examples?limit=1000"]:
        caller.time("GET", path)
    for path in ["runs/1/examples?outcome=error", "studies/1/items?limit=1000", "studies/1/volunteers?limit=1000"]:
        caller.time("GET", path)
    caller.time("GET", "studies/1/answers.jsonl?texts=true")


def time_pages(caller):
    for path in PAGES.split():
        caller.time("GET", f"/admin/{path}".removesuffix("."))


def time_commands(words):
    texts = reviews(150)
    joined = {
        label: " ".join(text for text, its_label in texts if its_label == label).split() for label in ("neg", "pos")
    }
    long = [(" ".join(joined[label][start:][:words]), label) for start in range(0, 500, 100) for label in joined]
    Path("long.csv").write_bytes(as_csv(long))
    command("--help")
    command("import_texts long.csv --name long")
    for method in METHODS:
        command(f"attack long --method {method} --lexicon wordnet")
    command("attack reviews --method best-first --count 200 --output examples.jsonl")
    command("import_examples examples.jsonl --name again")
    command("analyze archive.zip")
    command("backup all.backup")


def time_writes(caller):
    started = caller.post("runs", dataset=1, methods=["greedy", "global", "cv"])["results"]
    caller.post(f"runs/{started[0]['id']}/cancel")
    study = caller.post("studies", name="Large", runs=[1, 2, 3], entry="invitation")["id"]
    caller.time("GET", f"studies/{study}/plan")
    for action in ["copy", "simulate", "launch", "pause", "resume"]:
        caller.post(f"studies/{study}/{action}")
    caller.post(f"studies/{study}/invitations", count=5000)
    caller.post("volunteers/1/exclude", reason="Timing")
    for path in ["studies/1?confirm=true", "runs/1", "datasets/1"]:
        caller.time("DELETE", path)


def run(texts, answers, words):
    from django.contrib.auth.models import User

    from advstudy.accounts.tokens import make_token
    from attacks import schema

    schema.prepare()
    user = User.objects.create_user("researcher", is_staff=True)
    caller = Caller(user, make_token(user=user, name="timing")[1])
    fill(caller, texts, answers)
    time_reads(caller, answers)
    time_pages(caller)
    Path("archive.zip").write_bytes(caller.client.get("/api/v1/studies/1/archive.zip").getvalue())
    time_commands(words)
    time_writes(caller)
    connection.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--texts", type=int, default=250_000)
    parser.add_argument("--answers", type=int, default=1_000_000)
    parser.add_argument("--words", type=int, default=5000, help="in each of the ten long texts")
    options = parser.parse_args()
    with TemporaryDirectory() as home, chdir(home), new_database(os.environ.get("DATABASE_URL")) as url:
        os.environ.update(ADVSTUDY_HOME=home, DATABASE_URL=url, DJANGO_SETTINGS_MODULE="advstudy.settings")
        os.environ.pop("CELERY_BROKER_URL", None)
        django.setup()
        run(options.texts, options.answers, options.words)


if __name__ == "__main__":
    main()
