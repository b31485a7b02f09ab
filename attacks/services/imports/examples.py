"""Another tool's adversarial examples become runs like ours, one for each method."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import IO, Any

from django.db import IntegrityError
from django.db.models import Q
from django.utils import timezone

from attacks.engine.classes import class_key
from attacks.engine.text.edits import find_edits
from attacks.errors import InputError
from attacks.formats import textattack
from attacks.formats.example_survey import ExampleSurvey, RunSurvey, source_of, survey_examples
from attacks.formats.examples import ForeignExample, open_examples
from attacks.formats.file_options import ExampleFileOptions
from attacks.formats.reformatting import PAIRS_BEFORE_THINNING, Reformatting
from attacks.formats.run_settings import SETTINGS, read_settings
from attacks.formats.tables import Table
from attacks.formats.uniform import TextForm
from attacks.models import Dataset, Example, Outcome, Run, RunMetric, Status
from attacks.services import catalogue
from attacks.services.exports import DetailedExampleRow
from attacks.services.imports.originals import Originals
from attacks.services.imports.results import ImportedRun, ImportResult
from attacks.services.imports.staging import ImportProgress, InProcess, reading_of, save_in_batches, staged
from attacks.services.naming import checked_name
from attacks.services.scores import store_scores

UNNAMED_VICTIM = "unnamed victim of "

RunKey = tuple[str, str]  # the method and the victim that the file gives, if any
Runs = Mapping[RunKey, Run]


def import_examples(
    *,
    file: IO[bytes],
    name: str,
    victim: str = "",
    classes: Sequence[str] = (),
    options: ExampleFileOptions | None = None,
    progress: ImportProgress | None = None,
) -> ImportResult:
    """`name` is also the method's, unless the file has a column for that. `classes` names the class numbers, from 0.

    Examples that are here already, with the same victim and classes, are not stored again.
    """
    progress = progress or InProcess()
    name, victim, classes = checked_details(name=name, victim=victim, classes=classes)
    with open_examples(file, options) as table:
        survey = survey_examples(table, classes, options.backslashes if options else None)
        victims = _victims(table, survey, victim, name)
        originals = Originals(survey)
        table.notes += originals.notes()
        planned = {key: _plan(key, survey, name, victims[key]) for key in survey.runs}
        try:
            return _store(table, survey, originals, _reusing_twins(planned, table, survey, originals), name, progress)
        except IntegrityError:  # the same import, started twice, may have finished first
            runs = _reusing_twins(planned, table, survey, originals)
            if not all(run.status == Status.DONE for run in runs.values()):
                raise
            return _store(table, survey, originals, runs, name, progress)


def checked_details(*, name: str, victim: str = "", classes: Sequence[str] = ()) -> tuple[str, str, list[str]]:
    classes = [checked_name(label, "classes") for label in classes]
    if len(set(map(class_key, classes))) < len(classes):
        raise InputError("Two classes have the same name.", "classes")
    return checked_name(name), checked_name(victim, "victim") if victim.strip() else "", classes


def _victims(table: Table, survey: ExampleSurvey, given: str, name: str) -> dict[RunKey, str]:
    """The victim of each run. One that the user gives replaces the file's."""
    in_file = sorted({victim for _, victim in survey.runs} - {"", given})
    if given and in_file:
        column = table.columns["victim"]
        if len({victim for _, victim in survey.runs}) > 1:
            raise InputError(
                f"The column “{column}” names several victims. Give none, or choose no column for the victim "
                '(--victim-column "").',
                "victim",
            )
        table.notes.append(f"The victim is “{given}”, in place of “{in_file[0]}” from the column “{column}”.")
    # Two victims that nobody named are not known to be the same one.
    return {key: given or key[1] or UNNAMED_VICTIM + name for key in survey.runs}


def _plan(key: RunKey, survey: ExampleSurvey, name: str, victim: str) -> Run:
    found = survey.runs[key]
    return Run(
        name=name if len(survey.runs) == 1 else f"{name}: {' on '.join(filter(None, key)) or 'no method'}"[:200],
        method=key[0] or name,
        victim=victim,
        size=found.outcomes.total(),
        status=Status.RUNNING,
        imported=True,
        fingerprint=_fingerprint(found.content.digest(), victim),
        notes=found.notes(),
        successes_only=found.outcomes[Outcome.SUCCESSFUL] == found.outcomes.total(),
        **read_settings(found.settings)._asdict(),
        **found.reformatting.form._asdict(),
    )


def _fingerprint(content: bytes, victim: str) -> str:
    return hashlib.sha256(content + ("" if victim.startswith(UNNAMED_VICTIM) else victim).encode()).hexdigest()


def _written_fingerprint(survey: ExampleSurvey, key: RunKey, run: Run) -> str | None:
    """Had the file's backslashes been kept, if they were not."""
    written = survey.written_runs.get(key)
    return _fingerprint(written.content.digest(), run.victim) if written else None


def _reusing_twins(planned: Runs, table: Table, survey: ExampleSurvey, originals: Originals) -> Runs:
    """A twin counts too if only one of the two came with class names. One that had none is about to get them."""
    finished = Run.objects.filter(imported=True, status=Status.DONE)
    named: dict[RunKey, hashlib._Hash] = defaultdict(hashlib.sha256)
    if survey.class_numbers and originals.class_names and originals.home:
        for example in survey.examples(table):
            named[example.method, example.victim].update(
                example._replace(label=originals.named(example.label)).identity
            )

    def named_twin(run: Run, key: RunKey) -> Run | None:
        fingerprint = _fingerprint(named[key].digest(), run.victim)
        return finished.filter(dataset=originals.home, fingerprint=fingerprint).first()

    def twin(run: Run, found: RunSurvey) -> Run | None:
        unnamed = Q(dataset=originals.home, fingerprint=_fingerprint(found.unnamed_content.digest(), run.victim))
        return finished.filter(Q(fingerprint=_fingerprint(found.content.digest(), run.victim)) | unnamed).first()

    def twin_as_written(run: Run, key: RunKey) -> Run | None:
        return twin(run, survey.written_runs[key]) if key in survey.written_runs else None

    return {
        key: twin(run, survey.runs[key]) or twin_as_written(run, key) or named_twin(run, key) or run
        for key, run in planned.items()
    }


def _store(
    table: Table, survey: ExampleSurvey, originals: Originals, runs: Runs, name: str, progress: ImportProgress
) -> ImportResult:
    new = {key: run for key, run in runs.items() if run.status != Status.DONE}
    if not new:
        if any(run.fingerprint == _written_fingerprint(survey, key, run) for key, run in runs.items()):
            table.notes.append(
                "What is here has its backslashes as written, and stays so. For a copy that is read as described "
                "here, choose the backslashes (--backslashes) yourself."
            )
        _keep_scores(survey, runs)
        result = _result(table, survey, originals, runs, created=False)
        with progress.finishing(result):
            originals.name_earlier_classes()
            return result

    total = sum(run.size for run in new.values())
    with ExitStack() as stack:
        staging = stack.enter_context(staged(Dataset(name=name, from_examples=True)))
        texts = originals.missing_texts(survey.examples(table), staging)
        save_in_batches(texts, lambda text: len(text.body), lambda _: progress.report(0, total))
        originals.ids.update(staging.texts.values_list("digest", "pk"))
        for run in new.values():
            run.dataset = originals.home or staging
            stack.enter_context(staged(run))
        examples = _examples(survey.examples(table), new, originals)
        save_in_batches(examples, lambda example: 2 * len(example.original), lambda done: progress.report(done, total))
        for run in new.values():
            _compare_with_dataset(run)
            run.classes, run.class_map = originals.class_names, originals.class_map
        _keep_scores(survey, runs)
        result = _result(table, survey, originals, runs, created=True)
        with progress.finishing(result):
            originals.publish(staging)
            for run in new.values():
                run.finished_at = timezone.now()
                run.save(update_fields=["classes", "class_map", "finished_at", *TextForm._fields])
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


def _keep_scores(survey: ExampleSurvey, runs: Runs) -> None:
    """A run that was here already gains them too. Another tool's figure must not pass for one of ours."""
    ours = [*DetailedExampleRow.__annotations__, SETTINGS, *textattack.COLUMNS, *catalogue.metrics()]
    taken = {*ours, *(f"{name}_model" for name in ours)}
    for key, run in runs.items():
        for header, values in survey.runs[key].scores.items():
            name = f"imported_{header}" if header in taken else header
            if survey.runs[key].simulated and header.endswith(("_mean", "_answers")):
                name += " (simulated)"
            store_scores(RunMetric(run=run, name=name[:200], imported=True), values.items())


def _compare_with_dataset(run: Run) -> None:
    """A tool may have reformatted originals and variants alike, which shows only beside other runs."""
    reformatting = Reformatting()
    for body, original in run.examples.values_list("text__body", "original")[:PAIRS_BEFORE_THINNING]:
        reformatting.examine(body, original)
    run.text_form |= reformatting.form


def _result(table: Table, survey: ExampleSurvey, originals: Originals, runs: Runs, created: bool) -> ImportResult:
    outcomes, first = survey.outcomes, next(iter(runs.values()))
    made: Any = [{field: getattr(run, field) for field in ImportedRun.__annotations__} for run in runs.values()]
    return {
        "run": first.pk,
        "runs": made,
        "originals": first.dataset_id,
        "created": created,
        "class_map": originals.class_map,
        "successful": outcomes[Outcome.SUCCESSFUL],
        "failed": outcomes[Outcome.FAILED],
        "skipped": outcomes[Outcome.SKIPPED],
        "errors": outcomes[Outcome.ERROR],
        **reading_of(table),
    }
