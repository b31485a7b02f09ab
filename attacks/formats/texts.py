"""Labelled texts."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import IO, NamedTuple

from attacks.engine.classes import class_key
from attacks.errors import InputError
from attacks.formats import cells, limits
from attacks.formats.file_options import TextFileOptions
from attacks.formats.tables import Row, Table, open_table

ROLES = {
    "text": ["text", "review", "sentence", "content", "review_text", "body", "document", "tweet", "comment", "message"],
    "label": ["label", "sentiment", "class", "target", "labels", "category", "polarity", "y"],
}
REQUIRED = ("text", "label")
SAMPLE_ROWS = 5


class LabelledText(NamedTuple):
    text: str
    label: str


@dataclass
class TextSurvey:
    """What one pass over a file finds, before anything is stored."""

    labels: Counter[str]
    fingerprint: str
    sample: list[LabelledText]

    @property
    def size(self) -> int:
        return self.labels.total()


def open_texts(file: IO[bytes], options: TextFileOptions | None = None) -> AbstractContextManager[Table]:
    return open_table(file, ROLES, required=REQUIRED, options=options or TextFileOptions())


def read_texts(table: Table) -> Iterator[LabelledText]:
    """`Positive` and `pos` are one class, spelt as in its first row."""
    spellings: dict[str, str] = {}

    def convert(row: Row) -> LabelledText:
        text, label = cells.text(row["text"]), cells.name(row["label"], "label")
        return LabelledText(text, spellings.setdefault(class_key(label), label))

    for text in table.parse(convert):
        check_classes(len(spellings))
        yield text


def check_classes(count: int) -> None:
    if count > limits.CLASSES:
        raise InputError(
            f"The file has more than {limits.CLASSES:,} different labels. Is this the right column?", "file"
        )


def survey_texts(table: Table) -> TextSurvey:
    labels: Counter[str] = Counter()
    sample: list[LabelledText] = []
    content = hashlib.sha256()
    for row in read_texts(table):
        labels[row.label] += 1
        content.update(f"{row.text}\0{row.label}\0".encode())
        if len(sample) < SAMPLE_ROWS:
            sample.append(row)
    if not labels:
        raise table.refusal("The file has no row with both a text and a label.")
    return TextSurvey(labels, content.hexdigest(), sample)
