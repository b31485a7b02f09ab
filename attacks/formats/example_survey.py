"""What one pass over a file of adversarial examples finds, before anything is stored."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from attacks.engine.classes import class_number
from attacks.engine.text.words import digest
from attacks.errors import InputError
from attacks.formats import limits
from attacks.formats.backslashes import KEEP, BackslashEvidence, written_digests
from attacks.formats.examples import ForeignExample, is_own_export, read_examples
from attacks.formats.reformatting import Reformatting
from attacks.formats.tables import Table
from attacks.formats.texts import SAMPLE_ROWS, check_classes
from attacks.formats.verdicts import Verdicts

_WHY = {"skipped": "that the victim was wrong to begin with", "failed": "that the victim did not change its answer"}


@dataclass
class RunSurvey:
    outcomes: Counter[str] = field(default_factory=Counter)
    overruled: Counter[tuple[str, str]] = field(default_factory=Counter)  # by the outcome claimed, and the true one
    unchecked: int = 0  # successes without the predictions to prove them
    reformatting: Reformatting = field(default_factory=Reformatting)
    content: "hashlib._Hash" = field(default_factory=hashlib.sha256)
    unnamed_content: "hashlib._Hash" = field(default_factory=hashlib.sha256)  # had its classes been given no names
    scores: dict[str, dict[int, float]] = field(default_factory=lambda: defaultdict(dict))  # by header and position
    settings: str = ""
    simulated: bool = False

    def notes(self) -> list[str]:
        notes = [
            f"The file counts {count:,} as {claimed}, where its own predictions show {_WHY[outcome]}. "
            f"Here such a row counts as {outcome}."
            for (claimed, outcome), count in self.overruled.items()
        ]
        if self.overruled:
            claims = self.outcomes["successful"] + sum(
                n for (said, _), n in self.overruled.items() if said == "successful"
            )
            notes.insert(0, f"The file claims {claims:,} successful, and {self.outcomes['successful']:,} of them are.")
        if self.unchecked:
            notes.append(
                f"The file lacks the victim's predictions to check {self.unchecked:,} of the successes by, "
                "so they are taken on trust."
            )
        if self.simulated:
            notes.append("These examples were validated by simulated answers, and not by people.")
        return notes


@dataclass
class ExampleSurvey:
    verdicts: Verdicts
    backslashes: str = KEEP
    evidence: BackslashEvidence = field(default_factory=BackslashEvidence)
    written_runs: dict[tuple[str, str], RunSurvey] = field(default_factory=dict)  # had its backslashes been kept
    written_digests: dict[int, int] = field(default_factory=dict)  # an original's digest without them -> with them
    runs: dict[tuple[str, str], RunSurvey] = field(default_factory=lambda: defaultdict(RunSurvey))  # by method, victim
    sources: dict[int, str] = field(default_factory=dict)  # each original's digest and label, in the file's order
    classes: set[str] = field(default_factory=set)
    sample: list[ForeignExample] = field(default_factory=list)

    @property
    def outcomes(self) -> Counter[str]:
        return sum((run.outcomes for run in self.runs.values()), Counter())

    @property
    def class_numbers(self) -> list[int]:
        """The classes that are known by number alone."""
        return sorted(number for number in map(class_number, self.classes) if number is not None and number >= 0)

    def examples(self, table: Table) -> Iterator[ForeignExample]:
        return read_examples(table, self.verdicts, self.backslashes)

    def add(self, example: ForeignExample) -> None:
        self.evidence.examine(example.original)
        run = self.runs[example.method, example.victim]
        if run.outcomes and example.settings != run.settings:
            raise InputError(
                f"The rows of “{example.method}” were made with different settings. Import each run on its own, "
                "or give each its own name in the method's column.",
                "file",
            )
        run.settings, run.simulated = example.settings, run.simulated or example.simulated
        for header, value in example.scores.items():
            run.scores[header][run.outcomes.total()] = value
        run.outcomes[example.outcome] += 1
        run.content.update(example.identity)
        if names := self.verdicts.names:
            label = str(names.index(example.label)) if example.label in names else example.label
            run.unnamed_content.update(example._replace(label=label).identity)
        if example.claimed != example.outcome:
            run.overruled[example.claimed, example.outcome] += 1
        if not self.sources.get(source := source_of(example, self.sources)):
            self.sources[source] = example.label
        self.classes.update(filter(None, [example.label, example.class_before, example.class_after]))
        if example.outcome == "successful":
            run.unchecked += not (example.class_after and example.label)
            run.reformatting.examine(example.original, example.adversarial)
            if len(self.sample) < SAMPLE_ROWS:
                self.sample.append(example)


def source_of(example: ForeignExample, sources: Mapping[int, str]) -> int:
    """The original's digest, unless one of another label has it: "what a day :)" is not "what a day :("."""
    source = digest(example.original)
    if example.label and sources.get(source, "") not in ("", example.label):
        return digest(f"{example.label} {example.original}")
    return source


def _filled(survey: ExampleSurvey, table: Table) -> ExampleSurvey:
    for example in survey.examples(table):
        survey.add(example)
        check_classes(len(survey.classes))
        if len(survey.runs) > limits.METHODS:
            raise InputError(f"The file names more than {limits.METHODS} methods. Is this the right column?", "file")
    if not survey.runs:
        raise table.refusal("The file has no row with both an original and an adversarial text.")
    return survey


def _without_backslashes(written: ExampleSurvey, table: Table, chosen: str | None) -> ExampleSurvey:
    """A data set or a run that is here already may have the same texts with their backslashes as written."""
    style = chosen or written.evidence.style
    table.notes += written.evidence.notes(style)
    if style == KEEP:
        return written
    survey = ExampleSurvey(written.verdicts, style, written_runs={} if chosen else written.runs)
    survey.written_digests = written_digests((row.original for row in written.examples(table)), style)
    return _filled(survey, table)


def survey_examples(table: Table, classes: Sequence[str] = (), backslashes: str | None = None) -> ExampleSurvey:
    survey = _filled(ExampleSurvey(Verdicts(table, classes)), table)
    # A stored run's texts were read once already. A notebook's, which has these timings, are as its user loaded them.
    if backslashes or not is_own_export(table) or "seconds" in table.headers:
        survey = _without_backslashes(survey, table, backslashes)
    check_class_names(classes, [number for number in survey.class_numbers if str(number) not in classes])
    for key, run in survey.runs.items():
        prefix = f"{' on '.join(filter(None, key))}: " if len(survey.runs) > 1 and any(key) else ""
        table.notes += [prefix + note for note in run.notes()]
    if "outcome" not in table.columns and "class_after" not in table.columns:
        table.notes.append("No outcome was read from the file, so every row counts as successful.")
    return survey


def check_class_names(classes: Sequence[str], numbers: Sequence[int]) -> None:
    if classes and (highest := max(numbers, default=0)) >= len(classes):
        message = f"The file has a class {highest}, so it needs {highest + 1} names, starting with that of class 0."
        raise InputError(message, "classes")
