import csv

import pytest

from attacks.engine.text.english import DATA
from attacks.engine.victims import load_victim


@pytest.fixture(scope="session")
def cnn():
    return load_victim("imdb-cnn")


@pytest.fixture(scope="session")
def reviews():
    """The bundled sample, as (text, label)."""
    with (DATA / "sample-reviews.csv").open(encoding="utf-8", newline="") as file:
        return [(row["text"], row["label"]) for row in csv.DictReader(file)]
