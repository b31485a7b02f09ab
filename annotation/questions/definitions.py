"""Questions as plain data: what a researcher writes, a row stores and an archive holds."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import Any

from annotation.questions import KINDS
from annotation.questions.base import Preset, QuestionSpec, Shows, SurveyTime
from annotation.questions.marking import Marking
from annotation.questions.measures import QuestionRole
from annotation.questions.ready_made import READY_MADE
from annotation.questions.shapes import is_text
from annotation.questions.tasks import text_tasks
from attacks.errors import InputError

FIELDS = ("key", "kind", "wording", "title", "instructions", "options", "shows", "role", "page", "when")
LONGEST = {"key": 40, "wording": 20_000, "title": 60, "instructions": 20_000, "page": 40}
LONGEST_OPTION = 100
MOST_OWN_QUESTIONS = 40
FIRST_OWN_CODE = 100
RESERVED_KEYS = (
    *("new", "validated", "ratings", "progress", "check", "practice"),  # pages, charts and rows go by these
    *("na", "nan", "null"),  # in a file of answers, these mean a missing cell
)

_KEY = re.compile(r"[a-z][a-z0-9_]*")
_ENUMS: dict[str, type[StrEnum]] = {"shows": Shows, "role": QuestionRole, "when": SurveyTime}


def definition_of(question: QuestionSpec) -> dict[str, Any]:
    return {name: getattr(question, name) for name in FIELDS} | {"options": list(question.options)}


def restore(definition: Mapping[str, Any], code: int) -> QuestionSpec:
    """A question from a whole definition that was checked when it was made."""
    fields: dict[str, Any] = {
        name: _ENUMS[name](value) if name in _ENUMS else value for name, value in definition.items()
    }
    fields["options"] = tuple(fields["options"])
    ready = READY_MADE.get(fields["key"])
    question = KINDS[fields.pop("kind")](**fields, code=code, preset=ready.preset if ready else Preset())
    if ready and question.title == ready.title and question.wording != ready.wording:
        return replace(question, title="")  # that title was for other words
    return question


def revised(question: QuestionSpec, changes: Mapping[str, Any]) -> QuestionSpec:
    ready = READY_MADE.get(question.key)
    definition = definition_of(question) | {"title": question.title or (ready.title if ready else "")}
    return define({**definition, **changes}, question.code)


def define(given: Mapping[str, Any], code: int) -> QuestionSpec:
    """A checked question. Only `key`, `kind` and `wording` must be given."""
    if unknown := given.keys() - set(FIELDS):
        raise InputError(f"A question has no “{min(unknown)[:40]}”. It has: {', '.join(FIELDS)}.")
    definition = definition_of(KINDS["text"](key="", code=code, wording="")) | {"kind": ""} | dict(given)
    _check_shapes(definition)
    question = restore(definition | {"options": [option.strip() for option in definition["options"]]}, code)
    if not _KEY.fullmatch(question.key) or question.key in RESERVED_KEYS:
        raise InputError(
            f"A key is a small letter, then small letters, digits or underscores, and not {', '.join(RESERVED_KEYS)}.",
            "key",
        )
    if not question.wording.strip():
        raise InputError("Word the question.", "wording")
    if (ready := READY_MADE.get(question.key)) and (question.kind, question.shows) != (ready.kind, ready.shows):
        raise InputError("This key is a ready-made question’s, which keeps its kind and what it shows.", "key")
    question.check()
    return question


def with_own(questions: Sequence[QuestionSpec], definitions: Sequence[Mapping[str, Any]]) -> list[QuestionSpec]:
    """These become the only questions of the study's own. One with a ready-made key changes that question."""
    found = {question.key: question for question in questions if question.key in READY_MADE}
    keys = [str(definition.get("key", "")) for definition in definitions]
    if sum(key not in READY_MADE for key in keys) > MOST_OWN_QUESTIONS:
        raise InputError(f"A study can have up to {MOST_OWN_QUESTIONS} questions of its own.")
    for key, definition in zip(keys, definitions, strict=True):
        try:
            if keys.count(key) > 1:
                raise InputError("Another question has this key.", "key")
            code = FIRST_OWN_CODE + len(found) - len(READY_MADE)
            found[key] = revised(found[key], definition) if key in found else define(definition, code)
        except InputError as error:
            raise InputError(f"“{key[:40]}”: {error}", error.field) from None
    return list(found.values())


def check_together(questions: Sequence[QuestionSpec], counts: Mapping[str, int]) -> None:
    """Raises InputError unless these questions, with these counts for each volunteer, make a study."""
    first = {question.key: question for question in questions if question.leads_a_task}
    for question in questions:
        if question.page and (question.page not in first or first[question.page].shows is not question.shows):
            raise InputError(
                f"“{question.key}” can only join a question that has a page of its own and shows the same texts."
            )
    if counts.keys() - first.keys():
        raise InputError(f"The tasks are {', '.join(first)}.", "per_volunteer")
    tasks = text_tasks(questions, [key for key, count in counts.items() if count])
    roles = Counter(question.role for task in tasks for question in task.questions)
    for role in (QuestionRole.MEANING, QuestionRole.LABEL):
        if roles[role] > 1:
            raise InputError(f"Validity rests on one question with the role “{role}”, and several are asked.")
    if any(sum(isinstance(question, Marking) for question in task.questions) > 1 for task in tasks):
        raise InputError("Only one question on a page can mark its words.")


def _check_shapes(definition: Mapping[str, Any]) -> None:
    for name, longest in LONGEST.items():
        if not is_text(definition[name], longest, blank=True):
            raise InputError(f"The {name} must be text of up to {longest:,} characters.", name)
    offered: dict[str, list[str]] = {"kind": list(KINDS)} | {name: list(enum) for name, enum in _ENUMS.items()}
    for name, choices in offered.items():
        if definition[name] not in choices:
            raise InputError(f"“{name}” must be one of: {', '.join(choices)}.", name)
    options = definition["options"]
    if not (isinstance(options, list) and all(is_text(option, LONGEST_OPTION, blank=True) for option in options)):
        raise InputError(f"List the options, in up to {LONGEST_OPTION} characters each.", "options")
