"""Another tool's adversarial examples become runs like ours, one for each method."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import IO, Any

from django.db import IntegrityError
from django.utils import timezone

from attacks.engine.text.edits import find_edits
from attacks.errors import InputError
from attacks.formats.example_survey import ExampleSurvey, RunSurvey, source_of, survey_examples
from attacks.formats.examples import ForeignExample, open_examples, read_examples
from attacks.formats.reformatting import PAIRS_BEFORE_THINNING, Reformatting
from attacks.formats.tables import Table
from attacks.formats.uniform import TextForm
from attacks.models import Dataset, Example, Outcome, Run, Status
from attacks.services.imports.originals import Originals
from attacks.services.imports.results import ImportedRun, ImportResult
from attacks.services.imports.staging import ImportProgress, InProcess, reading_of, save_in_batches, staged
from attacks.services.imports.texts import checked_name

Runs = Mapping[tuple[str, str], Run]  # by the method and victim that the file gives, if any


def import_examples(
    *,
    file: IO[bytes],
    name: str,
    victim: str = "",
    classes: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
    progress: ImportProgress | None = None,
) -> ImportResult:
    """`name` is also the method's, unless the file has a column for that. `classes` names the class numbers, from 0.

    Examples that are here already, with the same victim and classes, are not stored again.
    """
    progress = progress or InProcess()
    name, victim, classes = checked_details(name=name, victim=victim, classes=classes)
    with open_examples(file, columns) as table:
        survey = survey_examples(table, classes)
        planned = {
            key: _plan(key, found, name, victim, classes, len(survey.runs)) for key, found in survey.runs.items()
        }
        try:
            return _store(table, survey, _reusing_twins(planned), name, progress)
        except IntegrityError:
            runs = _reusing_twins(planned)
            if not all(run.status == Status.DONE for run in runs.values()):
                raise
            return _store(table, survey, runs, name, progress)  # the same import, started twice, finished first


def checked_details(*, name: str, victim: str = "", classes: Sequence[str] = ()) -> tuple[str, str, list[str]]:
    classes = [checked_name(label, "classes") for label in classes]
    if len(set(classes)) < len(classes):
        raise InputError("Two classes have the same name.", "classes")
    return checked_name(name), checked_name(victim, "victim") if victim.strip() else "", classes


def _plan(key: tuple[str, str], found: RunSurvey, name: str, victim: str, classes: list[str], siblings: int) -> Run:
    method, victim = key[0] or name, key[1] or victim
    return Run(
        name=name if siblings == 1 else f"{name}: {' on '.join(filter(None, key)) or 'no method'}"[:200],
        method=method,
        # Two victims that nobody named are not known to be the same one.
        victim=victim or f"unnamed victim of {name}",
        classes=classes,
        size=found.outcomes.total(),
        status=Status.RUNNING,
        imported=True,
        fingerprint=hashlib.sha256(found.content.digest() + victim.encode()).hexdigest(),
        successes_only=found.outcomes[Outcome.SUCCESSFUL] == found.outcomes.total(),
        **found.reformatting.form._asdict(),
    )


def _reusing_twins(planned: Runs) -> Runs:
    finished = Run.objects.filter(imported=True, status=Status.DONE)
    return {key: finished.filter(fingerprint=run.fingerprint).first() or run for key, run in planned.items()}


def _store(table: Table, survey: ExampleSurvey, runs: Runs, name: str, progress: ImportProgress) -> ImportResult:
    new = {key: run for key, run in runs.items() if run.status != Status.DONE}
    if not new:
        result = _result(table, survey, runs, created=False)
        with progress.finishing(result):
            return result
    classes = next(iter(new.values())).classes
    originals, total = Originals(survey.sources), sum(run.size for run in new.values())
    with ExitStack() as stack:
        staging = stack.enter_context(staged(Dataset(name=name, from_examples=True)))
        texts = originals.missing_texts(read_examples(table, classes), staging)
        save_in_batches(texts, lambda text: len(text.body), lambda _: progress.report(0, total))
        originals.ids.update(staging.texts.values_list("digest", "pk"))
        for run in new.values():
            run.dataset = originals.home or staging
            stack.enter_context(staged(run))
        examples = _examples(read_examples(table, classes), new, originals)
        save_in_batches(examples, lambda example: 2 * len(example.original), lambda done: progress.report(done, total))
        for run in new.values():
            _compare_with_dataset(run)
            run.classes = classes or originals.names_in_order(survey.class_numbers)
        result = _result(table, survey, runs, created=True)
        with progress.finishing(result):
            originals.publish(staging)
            for run in new.values():
                run.finished_at = timezone.now()
                run.save(update_fields=["classes", "finished_at", *TextForm._fields])
            Run.objects.filter(pk__in=[run.pk for run in new.values()]).update(status=Status.DONE)
    return result


def _examples(rows: Iterable[ForeignExample], runs: Runs, originals: Originals) -> Iterator[Example]:
    positions: Counter[int] = Counter()
    for row in rows:
        if not (run := runs.get((row.method, row.victim))):
            continue
        example = Example(
            run_id=run.pk,
            position=positions[run.pk],
            text_id=originals.ids[source_of(row, originals.sources)],
            original=row.original,
            adversarial=row.adversarial,
            outcome=row.outcome,
            queries=row.queries,
            class_before=originals.named(row.class_before),
            class_after=originals.named(row.class_after),
            confidence_before=row.confidence_before,
            confidence_after=row.confidence_after,
        )
        positions[run.pk] += 1
        example.record_edits(find_edits(row.original, row.adversarial) if row.adversarial.strip() else [])
        if example.edit_rows and any(run.text_form):
            # The stored edits rebuild the tool's output exactly, but its formatting is no part of the attack.
            example.measure(*run.text_form.compare(row.original, row.adversarial))
        yield example


def _compare_with_dataset(run: Run) -> None:
    """A tool may have reformatted originals and variants alike, which shows only beside other runs."""
    reformatting = Reformatting()
    for body, original in run.examples.values_list("text__body", "original")[:PAIRS_BEFORE_THINNING]:
        reformatting.examine(body, original)
    run.text_form |= reformatting.form


def _result(table: Table, survey: ExampleSurvey, runs: Runs, created: bool) -> ImportResult:
    outcomes, first = survey.outcomes, next(iter(runs.values()))
    made: Any = [{field: getattr(run, field) for field in ImportedRun.__annotations__} for run in runs.values()]
    return {
        "run": first.pk,
        "runs": made,
        "originals": first.dataset_id,
        "created": created,
        "successful": outcomes[Outcome.SUCCESSFUL],
        "failed": outcomes[Outcome.FAILED],
        "skipped": outcomes[Outcome.SKIPPED],
        "errors": outcomes[Outcome.ERROR],
        **reading_of(table),
    }
