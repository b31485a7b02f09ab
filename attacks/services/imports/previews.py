"""What an import would do, as JSON. Nothing is stored, and a file that cannot be read gives `error`."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial, reduce
from operator import or_
from typing import IO

from attacks.errors import InputError
from attacks.formats.example_survey import survey_examples
from attacks.formats.examples import open_examples
from attacks.formats.file_options import ExampleFileOptions, TextFileOptions
from attacks.formats.tables import MissingColumns, Table
from attacks.formats.texts import open_texts, survey_texts
from attacks.services.imports.originals import Originals
from attacks.services.imports.results import ImportPreview
from attacks.services.imports.staging import reading_of
from attacks.services.imports.texts import find_twin, twin_as_written


def preview_texts(file: IO[bytes], options: TextFileOptions) -> ImportPreview:
    return _preview(open_texts(file, options), partial(_describe_texts, options=options))


def preview_examples(file: IO[bytes], options: ExampleFileOptions) -> ImportPreview:
    return _preview(open_examples(file, options), partial(_describe_examples, options=options))


def _preview(opening: AbstractContextManager[Table], describe: Callable[[Table], ImportPreview]) -> ImportPreview:
    table: Table | None = None
    try:
        with opening as table:
            found = describe(table)
    except MissingColumns as error:
        table, found = error.table, {"error": str(error), "unrecognised": True}
    except InputError as error:
        found = {"error": str(error)}
    return {"headers": table.headers, **reading_of(table), **found} if table else found


def _describe_texts(table: Table, options: TextFileOptions) -> ImportPreview:
    survey = survey_texts(table, options)
    twin = find_twin(survey.fingerprint) or twin_as_written(table, survey)
    return {
        "size": survey.size,
        "labels": survey.classes.most_common(),
        "fingerprint": twin.fingerprint if twin else survey.fingerprint,
        "sample": [text._asdict() for text in survey.sample],
    }


def _describe_examples(table: Table, options: ExampleFileOptions) -> ImportPreview:
    survey = survey_examples(table, backslashes=options.backslashes)
    originals = Originals(survey)
    table.notes += originals.notes()
    form = reduce(or_, (run.reformatting.form for run in survey.runs.values()))
    return {
        "size": survey.outcomes.total(),
        "outcomes": dict(survey.outcomes),
        "sources": len(survey.sources),
        "methods": sorted({method for method, _ in survey.runs} - {""}),
        "names_victims": all(victim for _, victim in survey.runs),
        "class_numbers": survey.class_numbers,
        "class_names": originals.class_names,
        "home": originals.home.name if originals.home else "",
        "lowercased": form.lowercased,
        "respaced": form.respaced,
        "sample": [example._asdict() for example in survey.sample],
    }
