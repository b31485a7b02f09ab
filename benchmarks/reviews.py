"""The IMDB reviews that the attack benchmarks share."""

import csv
import gzip

from attacks.engine.sampling import draw_sample
from attacks.engine.text.words import digest


def read_reviews(data):
    with gzip.open(data / "imdb" / "train.csv.gz", "rt", encoding="utf-8", newline="") as file:
        return [(row["text"], row["label"]) for row in csv.DictReader(file)]


def correct_reviews(victim, data, count, seed=0):
    """(text, class) of held-out reviews that the victim gets right, as `advstudy attack` would draw them."""
    texts, labels = zip(*read_reviews(data), strict=True)
    sample = draw_sample(
        victim, list(map(digest, texts)), labels, lambda indices: [texts[i] for i in indices], count=count, seed=seed
    )
    drawn = [(texts[index], victim.labels.index(sample.class_map[labels[index]])) for index in sample.indices]
    return [(text, label) for text, label in drawn if victim.logits([text]).argmax() == label]
