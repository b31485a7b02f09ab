"""The bundled reviews as test data, and victims that misbehave on the word TROUBLE."""

import csv
import io
import os
from functools import cache

from attacks.engine.text.english import DATA
from attacks.engine.victims import load_victim

TROUBLE = "Xyzzy"
REVIEWS = DATA / "sample-reviews.csv"


def reviews(count):
    with REVIEWS.open(encoding="utf-8", newline="") as file:
        return [(row["text"], row["label"]) for row in csv.DictReader(file)][:count]


def as_csv(rows):
    table = io.StringIO()
    csv.writer(table).writerows([("text", "label"), *rows])
    return table.getvalue().encode()


@cache
def _cnn():
    return load_victim("imdb-cnn")


def black_box(texts):
    return _cnn().predict(texts)


def raising(texts):
    if any(TROUBLE in text for text in texts):
        raise RuntimeError("cannot read this")
    return black_box(texts)


def dying(texts):
    if any(TROUBLE in text for text in texts):
        os._exit(1)
    return black_box(texts)


black_box.labels = raising.labels = dying.labels = ("neg", "pos")
