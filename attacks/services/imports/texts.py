"""Labelled texts become a data set."""

from typing import IO

from django.db import IntegrityError

from attacks.engine.text.words import digest
from attacks.errors import InputError
from attacks.formats.backslashes import written_digests
from attacks.formats.file_options import TextFileOptions
from attacks.formats.tables import Table
from attacks.formats.texts import TextSurvey, open_texts, read_texts, survey_texts
from attacks.models import Dataset, Text
from attacks.services.imports.results import ImportResult
from attacks.services.imports.staging import ImportProgress, InProcess, reading_of, save_in_batches, staged
from attacks.services.naming import checked_name


def import_texts(
    *, file: IO[bytes], name: str, options: TextFileOptions | None = None, progress: ImportProgress | None = None
) -> ImportResult:
    """Texts that are here already, under any name, are not stored again: the result then has `created` false."""
    progress = progress or InProcess()
    name = checked_name(name)
    options = options or TextFileOptions()
    with open_texts(file, options) as table:
        survey = survey_texts(table, options)
        if not (dataset := find_twin(survey.fingerprint) or twin_as_written(table, survey)):
            check_name_is_free(name)
            try:
                return _store(table, survey, name, progress)
            except IntegrityError:  # another import finished first
                if not (dataset := find_twin(survey.fingerprint)):
                    check_name_is_free(name)
                    raise
        result = _result(dataset, table, created=False)
        with progress.finishing(result):
            if Dataset.objects.named(name) != dataset:
                check_name_is_free(name)
                dataset.other_names.append(name)  # so that a script's next command finds what it has just named
                dataset.save(update_fields=["other_names"])
            return result


def find_twin(fingerprint: str) -> Dataset | None:
    return Dataset.objects.ready().filter(fingerprint=fingerprint).first()


def twin_as_written(table: Table, survey: TextSurvey) -> Dataset | None:
    """The same file, stored with its backslashes and labels as they were written."""
    if twin := find_twin(survey.written_fingerprint) if survey.written_fingerprint else None:
        table.notes.append(
            f"“{twin}” has these texts with their backslashes and labels as written, and stays so. For a copy that is "
            "read as described here, choose the backslashes (--backslashes) yourself, under a new name."
        )
    return twin


def check_name_is_free(name: str) -> None:
    if holder := Dataset.objects.named(name):
        called = f"“{name}”" if holder.name == name else f"“{name}” (a second name of “{holder}”)"
        raise InputError(f"There is already a data set called {called}, with other texts. Choose another name.", "name")


def _store(table: Table, survey: TextSurvey, name: str, progress: ImportProgress) -> ImportResult:
    labels, size = dict(sorted(survey.classes.items())), survey.size
    with staged(Dataset(name=name, size=size, labels=labels, fingerprint=survey.fingerprint)) as dataset:
        written = written_digests((row.text for row in read_texts(table)), survey.meaning.backslashes)
        texts = (
            Text(
                dataset_id=dataset.pk,
                body=text,
                label=label,
                digest=(key := digest(text)),
                written_digest=written.get(key),
            )
            for text, label in read_texts(table, survey.meaning)
        )
        save_in_batches(texts, lambda text: len(text.body), lambda done: progress.report(done, size))
        result = _result(dataset, table, created=True)
        with progress.finishing(result):
            dataset.ready = True
            dataset.save(update_fields=["ready"])
    return result


def _result(dataset: Dataset, table: Table, created: bool) -> ImportResult:
    return {
        "dataset": dataset.pk,
        "name": dataset.name,
        "created": created,
        "imported": dataset.size,
        "labels": dataset.labels,
        **reading_of(table),
    }
