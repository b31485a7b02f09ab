"""Labelled texts."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import IO, NamedTuple

from attacks.engine.classes import class_key
from attacks.errors import InputError
from attacks.formats import cells, limits, pairs
from attacks.formats.backslashes import KEEP, BackslashEvidence, undo
from attacks.formats.file_options import TextFileOptions
from attacks.formats.labels import label_notes, stored_labels
from attacks.formats.tables import Row, Table, open_table

VERBATIM = "as_written"  # a column of our own export, where its texts or labels could be taken for something else
ROLES = {
    "text": [
        *("text", "review", "sentence", "content", "review_text", "body", "document", "tweet", "comment", "message"),
        *pairs.FIRST,
        *("review_body", "passage", "description"),
    ],
    "label": ["label", "sentiment", "class", "target", "labels", "category", "polarity", "y", "gold_label"],
    "second_text": [*pairs.SECOND, *pairs.LEADING],
    VERBATIM: [VERBATIM],
}
REQUIRED = ("text", "label")
SAMPLE_ROWS = 5


class LabelledText(NamedTuple):
    text: str
    label: str  # empty if it is unknown


class TextMeaning(NamedTuple):
    """What a file's cells stand for, which only the whole file shows. By default, each stands for itself."""

    backslashes: str = KEEP
    labels: Mapping[str, str | None] = {}  # those that are stored otherwise; None for one that is left out


AS_WRITTEN = TextMeaning()


@dataclass
class TextSurvey:
    """What a file holds, before anything is stored."""

    meaning: TextMeaning
    labels: Counter[str] = field(default_factory=Counter)
    fingerprint: str = ""
    written_fingerprint: str = ""  # of the cells as written, if a data set that has them so is this one
    sample: list[LabelledText] = field(default_factory=list)
    backslashes: BackslashEvidence = field(default_factory=BackslashEvidence)

    @property
    def size(self) -> int:
        return self.labels.total()

    @property
    def classes(self) -> Counter[str]:
        return Counter({label: count for label, count in self.labels.items() if label})


def open_texts(file: IO[bytes], options: TextFileOptions | None = None) -> AbstractContextManager[Table]:
    options = options or TextFileOptions()
    if options.columns.get("text"):  # whoever names one column of text has chosen to have one
        options = replace(options, columns={"second_text": "", **options.columns})
    return open_table(file, ROLES, required=REQUIRED, options=options)


def read_texts(table: Table, meaning: TextMeaning = AS_WRITTEN) -> Iterator[LabelledText]:
    """`Positive` and `pos` are one class, spelt as in its first row."""
    spellings: dict[str, str] = {}
    pairing, verbatim = _pairing(table), VERBATIM in table.columns

    def convert(row: Row) -> LabelledText | None:
        text = cells.text(undo(row["text"], meaning.backslashes))
        if pairing:
            text = pairing.join(text, undo(row["second_text"], meaning.backslashes))
        label = "" if verbatim and not row["label"] else cells.name(row["label"], "label")
        label = spellings.setdefault(class_key(label), label)
        stored = meaning.labels.get(label, label)
        return None if stored is None else LabelledText(text, stored)

    for text in table.parse(convert):
        check_classes(len(spellings))
        if text:
            yield text


def check_classes(count: int) -> None:
    if count > limits.CLASSES:
        raise InputError(
            f"The file has more than {limits.CLASSES:,} different labels. Is this the right column?", "file"
        )


def survey_texts(table: Table, options: TextFileOptions) -> TextSurvey:
    """Most files mean what they say, and take one pass."""
    written = _survey(table, AS_WRITTEN)
    verbatim = VERBATIM in table.columns
    meaning = TextMeaning(
        options.backslashes or (KEEP if verbatim else written.backslashes.style),
        stored_labels(written.labels, options, verbatim),
    )
    if pairing := _pairing(table):
        table.notes.append(
            f"Each text has two parts, “{pairing.names[0]}” and “{pairing.names[1]}”. For one alone, choose no second "
            'text (--second-text-column "").'
        )
    if not verbatim:
        table.notes += written.backslashes.notes(meaning.backslashes)
    table.notes += label_notes(written.labels, meaning.labels)
    if meaning == AS_WRITTEN:
        return written
    survey = _survey(table, meaning)
    if not (options.backslashes or options.keep_classes or options.unknown_label):
        survey.written_fingerprint = written.fingerprint
    return survey


def _survey(table: Table, meaning: TextMeaning) -> TextSurvey:
    survey, content = TextSurvey(meaning), hashlib.sha256()
    for row in read_texts(table, meaning):
        survey.labels[row.label] += 1
        survey.backslashes.examine(row.text)
        content.update(f"{row.text}\0{row.label}\0".encode())
        if len(survey.sample) < SAMPLE_ROWS:
            survey.sample.append(row)
    if not survey.labels:
        raise table.refusal("The file has no row with both a text and a label.")
    survey.fingerprint = content.hexdigest()
    return survey


def _pairing(table: Table) -> pairs.Pairing | None:
    second = table.columns.get("second_text")
    return None if second is None else pairs.Pairing(table.columns["text"], second)
