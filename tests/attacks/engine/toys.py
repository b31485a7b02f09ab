"""Victims and lexicons so simple that the right result of an attack can be worked out by hand."""

import json

import numpy as np

from attacks.engine.text.words import split_words
from attacks.engine.victims.base import Victim


def bag_of_words(weights, bias=0.0):
    """Its margin for "pos" is the bias plus the weights of a text's words. `.asked` lists every text it was given."""

    class BagOfWords(Victim):
        labels, fingerprint, asked = ["neg", "pos"], "bag", []

        def logits(self, texts):
            self.asked.extend(texts)
            margins = [bias + sum(weights.get(word, 0) for word in split_words(text)) for text in texts]
            return np.array([[-10.0, margin - 10] for margin in margins])

    return BagOfWords()


def table_file(folder, table):
    path = folder / "table.json"
    path.write_text(json.dumps(table))
    return str(path)


def vector_file(folder, vectors):
    path = folder / "vectors.txt"
    path.write_text("".join(f"{word} {' '.join(map(str, np.array(row)))}\n" for word, row in vectors.items()))
    return str(path)


def swapped(result):
    return {edit.old: edit.new for edit in result.edits}
