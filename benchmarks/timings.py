"""Times the pages, the API, the commands and Python, on 250,000 texts, 100,000 answers and 5,000-word texts.

Requests go through the whole of Django, once each, on a new installation that is warmed up as a server is. Set
DATABASE_URL to a PostgreSQL server to time that.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from contextlib import chdir, contextmanager
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urljoin

import django
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client

from attacks.engine.recipes import METHODS
from tests.advstudy.api.endpoints import endpoints
from tests.samples import as_csv, reviews
from tests.system.installation import new_database

PAGES = """
    . texts/ texts/1/ texts/1/?page=99999 victims/ victims/new/ victims/1/hardening/ api/
    runs/ runs/new/ runs/1/ runs/1/?page=99999 runs/1/?outcome=error runs/4/ runs/examples/1/ runs/1/delete/
    runs/compare/?runs=1&runs=2&runs=3 runs/transfer/?runs=1&runs=2&runs=3 runs/measure/?runs=1 runs/1/evaluate/
    studies/ studies/new/ studies/new/?runs=1&runs=2 studies/7/ studies/8/ studies/8/edit/ studies/8/preview/
    studies/1/ studies/1/volunteers/ studies/volunteers/1/ studies/items/1/ studies/1/next-wave/ studies/1/results/
    studies/1/results/examples/ studies/1/results/patterns/ studies/1/results/paper/ studies/1/results/models/
    studies/3/results/waves/ studies/5/results/ studies/5/results/examples/?order=marking studies/5/results/patterns/
    studies/6/ studies/6/results/ studies/6/results/agreement/
"""
# In the place of the first object, or beside it. `large_installation` says what the numbers stand for.
OTHER_READS = """
    victims/hardened/hardening runs/compare?runs=1,2,3 runs/compare/success.svg?runs=1,2,3 runs/transfer?runs=1,2,3
    runs/compare.tex?runs=1,2,3 victims/hardened/hardening.tex
    runs/transfer.csv?runs=1,2,3 runs/1/examples?limit=1000 runs/1/examples?outcome=error studies/7/plan studies/8/plan
    studies/3/waves studies/3/waves/table.csv studies/3/waves/answers.csv studies/3/waves/archive.zip
    studies/5/results studies/6/agreement
    studies/1/items?limit=1000 studies/1/volunteers?limit=1000 studies/1/answers.jsonl?texts=true
    answers?method=pwws answers?simulated=true
"""
NOT_OF_THE_FIRST = (
    "uploads/",
    "victims/",
    "jobs/",
    "runs/compare",
    "runs/transfer",
    "studies/{id}/plan",
    "studies/{id}/waves",
)
WITH_A_DOWNLOAD = ("textbugger", "textfooler")  # their time is that of a sentence encoder


class Caller:
    def __init__(self, user, secret):
        self.client = Client(SERVER_NAME="localhost", headers={"Authorization": f"Bearer {secret}"})
        self.client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")

    def time(self, method, path, **options):
        url = urljoin("/api/v1/", path)
        with timed(f"{method} {url}"):
            response = getattr(self.client, method.lower())(url, **options)
            for _ in response:
                pass
        assert response.status_code < 400, (url, response.status_code)
        return response

    def post(self, path, **body):
        return self.time("POST", path, data=body, content_type="application/json").json()


@contextmanager
def timed(what):
    """CPU seconds include those of any process that was started."""

    def cpu():
        return time.process_time() + sum(os.times()[2:4])

    started, used = time.perf_counter(), cpu()
    yield
    print(f"{time.perf_counter() - started:7.3f} s {cpu() - used:7.3f} CPU  {what}", flush=True)


def python(*arguments):
    """Start-up included."""
    with timed(" ".join(arguments[1:])):
        finished = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr


def command(line):
    python("-m", "advstudy", *line.split())


def fill(caller, texts, answers):
    """Models can be imported only once Django is set up."""
    from attacks.jobs import queue
    from benchmarks.large_installation import add_runs, add_studies

    file = SimpleUploadedFile("a.csv", as_csv(numbered_reviews(texts)))
    upload = caller.time("POST", "uploads", data={"kind": "texts", "file": file})
    if job := caller.post(f"uploads/{upload.json()['id']}/import", name="reviews")["id"]:
        queue.work(job)
    add_runs(texts)
    add_studies(answers)


def numbered_reviews(count):
    return [(f"Review {n}. {text}", label) for n, (text, label) in enumerate(islice(cycle(reviews(150)), count))]


def time_reads(caller, answers):
    for endpoint in endpoints():
        if endpoint.method == "GET" and not endpoint.route.startswith(NOT_OF_THE_FIRST):
            caller.time("GET", endpoint.path())
    for query in [
        "limit=1000&texts=true",
        f"limit=1000&cursor={answers - 2000}",
        "limit=1000&method=cv&task=label",
        "since=2030-01-01",
    ]:
        caller.time("GET", f"studies/1/answers?{query}")
    for path in OTHER_READS.split():
        caller.time("GET", path)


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
        if method not in WITH_A_DOWNLOAD:
            command(f"attack long --method {method} --lexicon wordnet")
    command("attack reviews --method best-first --count 200 --output examples.jsonl")
    command("import_examples examples.jsonl --name again")
    command("analyze archive.zip")
    command("measure 1 --metric edit-distance")
    command("evaluate 2 --victim imdb-cnn")
    command("transfer 3 --victim imdb-cnn")
    command("backup all.backup")


def time_python(texts):
    Path("texts.json").write_text(json.dumps(numbered_reviews(texts // 250)))
    python("-c", "import advstudy, json; advstudy.attack(*zip(*json.load(open('texts.json'))), progress=False)")
    python("-c", "import advstudy; advstudy.analyze('answers.csv')")


def time_writes(caller):
    started = caller.post("runs", dataset=1, methods=["greedy", "global", "cv"])["results"]
    caller.post(f"runs/{started[0]['id']}/cancel")
    study = caller.post("studies", name="Large", runs=[1, 2, 3], entry="invitation")["id"]
    for action in ["copy", "simulate", "launch", "pause", "resume"]:
        caller.post(f"studies/{study}/{action}")
    caller.post(f"studies/{study}/invitations", count=5000)
    caller.post("volunteers/1/exclude", reason="Timing")
    for path in ["studies/1?confirm=true", "runs/1", "datasets/1"]:
        caller.time("DELETE", path)


def run(texts, answers, words):
    from django.contrib.auth.models import User

    from advstudy.accounts.tokens import make_token
    from advstudy.server.warming import warm_up
    from attacks import schema

    schema.prepare()
    user = User.objects.create_user("researcher", is_staff=True)
    caller = Caller(user, make_token(user=user, name="timing")[1])
    fill(caller, texts, answers)
    warm_up()
    time_pages(caller)
    time_reads(caller, answers)
    for name in "archive.zip", "answers.csv":
        Path(name).write_bytes(caller.client.get(f"/api/v1/studies/1/{name}").getvalue())
    time_commands(words)
    time_python(texts)
    time_writes(caller)
    connection.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--texts", type=int, default=250_000)
    parser.add_argument("--answers", type=int, default=100_000)
    parser.add_argument("--words", type=int, default=5000, help="in each of the ten long texts")
    options = parser.parse_args()
    with TemporaryDirectory() as home, chdir(home), new_database(os.environ.get("DATABASE_URL")) as url:
        os.environ.update(ADVSTUDY_HOME=home, DATABASE_URL=url, DJANGO_SETTINGS_MODULE="advstudy.settings")
        os.environ.pop("CELERY_BROKER_URL", None)
        django.setup()
        run(options.texts, options.answers, options.words)


if __name__ == "__main__":
    main()
