"""Makes the files beside it by using advstudy 0.1.0. They are frozen: this is the record of how they came about.

    python tests/released/data/make.py CHECKOUT_OF_e74378a URL_OF_AN_EMPTY_POSTGRESQL_DATABASE

The texts are model-written, and a program gave the answers.
"""

import gzip
import itertools
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

import requests

HERE = Path(__file__).resolve().parent
checkout, postgres = Path(sys.argv[1]).resolve(), sys.argv[2]
sys.path.insert(0, str(checkout))
from tests.annotation.pages import Page  # noqa: E402

os.chdir(tempfile.mkdtemp())
os.environ.update(PYTHONPATH=str(checkout), ADVSTUDY_HOME=str(Path("home").resolve()), DATABASE_URL="")
COMMAND = [sys.executable, "-m", "advstudy"]


def run(*arguments, **variables):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | variables, stdout=subprocess.PIPE, text=True, check=True).stdout


def call(method, path, **body):
    response = requests.request(
        method, f"{address}/api/v1/{path}", json=body or None, headers={"Authorization": f"Bearer {token}"}
    )
    assert response.ok, response.text
    return response


def work(jobs):
    """Does the oldest waiting jobs, one by one, since no worker runs."""
    one = "jobs.work(Job.objects.filter(status='waiting').first().pk)"
    run("shell", "-c", f"from attacks.services import jobs\nfor _ in range({jobs}): {one}")


def draft(name):
    design = {"per_volunteer": {"lineup": 2, "label": 1, "pair": 1, "similarity": 3}, "texts_per_method": 6}
    design |= {"answers_per_item": 2, "lease_minutes": 5}
    return call("POST", "studies", name=name, runs=[1, 2, 3], **design).json()["id"]


def launched(name):
    study = draft(name)
    assert call("POST", f"studies/{study}/launch").json()["status"] == "done"
    return study


def volunteer(study, steps=100):
    """Gives the path of their private link."""
    browser, link = requests.Session(), call("GET", f"studies/{study}/links").json()["join"]
    response = browser.post(link, Page(browser.get(link).text).fields | {"consent": "yes"})
    private = response.url
    assert "/v/" in private, response.text
    for _ in range(steps):
        if (page := Page(response.text)).key:
            response = browser.post(private, page.form(page.choice()))
    return private.removeprefix(address)


# Short texts and vectors of two numbers keep the victim small.
VERDICTS = {"positive": ["good", "great", "wonderful"], "negative": ["bad", "awful", "boring"]}
rows = [
    f"The {thing} was {degree} {word} from the start to the end,{label}"
    for label, words in VERDICTS.items()
    for thing, degree, word in itertools.product(["film", "story", "acting"], ["really", "quite"], words)
]
Path("tiny.csv").write_text("\n".join(["text,label", *rows]))
Path("vectors.txt").write_text("good 1 1\ngreat 1 0.8\nwonderful 0.8 1\nbad -1 -1\nawful -1 -0.8\nboring -0.8 -1\n")
run("import_texts", "tiny.csv", "--name=tiny")
run("train", "tiny", "--name=tiny-cnn", "--vectors=vectors.txt", "--epochs=60", "--output", HERE / "victim.safetensors")

reviews = (checkout / "attacks/data/sample-reviews.csv").read_text().splitlines()
Path("reviews.csv").write_text("\n".join([reviews[0], *sorted(reviews[1:], key=len)[:30]]))
run("import_texts", "reviews.csv", "--name=reviews")
run("attack", "reviews", "--method=greedy", "--output", HERE / "examples.jsonl")
run("attack", "reviews", "--method=cv", "--output", HERE / "textattack.csv", "--format=textattack")
run("import_examples", HERE / "textattack.csv", "--name=imported", "--victim=imdb-cnn", "--classes=negative,positive")
password = json.loads(run("add_user", "ada", "--role=administrator", "--json"))["password"]
token = run("add_token", "ada").strip()

server = subprocess.Popen([*COMMAND, "serve", "--port=0", "--workers=0"], stdout=subprocess.PIPE, text=True)
try:
    address = next(line for line in server.stdout if "Dashboard" in line).split()[1].removesuffix("/admin/")
    facts = {"password": password, "token": token, "draft": draft("A draft")}
    facts |= {"open": launched("An open study"), "closed": launched("A closed study")}
    for study in [facts["open"]] * 2 + [facts["closed"]] * 6:
        volunteer(study)
    facts["halfway"] = volunteer(facts["open"], steps=9)
    facts["excluded"] = call("GET", f"studies/{facts['open']}/volunteers").json()["results"][0]["id"]
    call("POST", f"volunteers/{facts['excluded']}/exclude", reason="Took part twice.")
    call("POST", f"studies/{facts['closed']}/close")

    started = call("POST", "runs", dataset=2, methods=["greedy", "cv"], count=8).json()["results"]
    work(1)  # one run is cut into chunks, and the other has not drawn its sample
    facts["unfinished"] = [each["id"] for each in started]

    for name in ("archive.zip", "answers.csv"):
        (HERE / name).write_bytes(call("GET", f"studies/{facts['closed']}/{name}").content)
    (HERE / "texts.csv").write_bytes(call("GET", "datasets/1/texts.csv").content)
    (HERE / "answers.jsonl.gz").write_bytes(gzip.compress(call("GET", "answers.jsonl?texts=true").content))
    facts["analysis"] = json.loads(run("analyze", HERE / "archive.zip", "--json"))
    (HERE / "facts.json").write_text(json.dumps(facts) + "\n")
finally:
    server.terminate()
    server.wait()

run("backup", HERE / "advstudy.backup", "--replace")
database = sqlite3.connect("home/advstudy.sqlite3")
database.execute("VACUUM")
database.close()
(HERE / "advstudy.sqlite3.gz").write_bytes(gzip.compress(Path("home/advstudy.sqlite3").read_bytes()))
run("restore", HERE / "advstudy.backup", DATABASE_URL=postgres)
dump = subprocess.check_output(["pg_dump", "--inserts", "--no-owner", "--no-privileges", postgres])
sql = b"".join(line for line in dump.splitlines(True) if not line.startswith((b"\\restrict", b"\\unrestrict")))
(HERE / "postgresql.sql.gz").write_bytes(gzip.compress(sql))
