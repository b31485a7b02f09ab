"""A study's questions, as settings to change and as pages to give."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from annotation.questions.base import QuestionSpec, SurveyTime
from annotation.questions.definitions import definition_of, revised, with_own
from annotation.questions.measures import Measure, QuestionRole
from annotation.questions.ready_made import READY_MADE, STANDARD
from annotation.questions.tasks import Task, surveys, text_tasks, with_role
from attacks.errors import InputError

_SCALED = "similarity"  # the question whose options are the setting `scale`


@dataclass(frozen=True)
class Questionnaire:
    """All that a study asks, and nothing that it leaves out."""

    tasks: list[Task]  # about texts, in the order in which volunteers get them
    surveys: dict[SurveyTime, Task]

    @classmethod
    def of(cls, questions: list[QuestionSpec], counts: Mapping[str, int], classes: list[str] | None) -> "Questionnaire":
        """`classes` are the label question's options. With none it is left out; None means not yet known."""
        filled = [replace(q, options=tuple(classes or ())) if q.role is QuestionRole.LABEL else q for q in questions]
        tasks = text_tasks(filled, [key for key, count in counts.items() if count])
        if classes == []:
            tasks = [task.without(QuestionRole.LABEL) for task in tasks]
        return cls([task for task in tasks if task.questions], surveys(filled))

    @cached_property
    def pages(self) -> dict[int, Task]:
        """The tasks and the surveys, by code."""
        return {task.code: task for task in (*self.tasks, *self.surveys.values())}

    @cached_property
    def questions(self) -> dict[int, QuestionSpec]:
        """By code, which is the order of reports."""
        return dict(sorted((question.code, question) for task in self.pages.values() for question in task.questions))

    @cached_property
    def measured(self) -> list[QuestionSpec]:
        """The questions that give figures for each method."""
        about_texts = [question for task in self.tasks for question in task.questions]
        return [question for question in self.questions.values() if question in about_texts and question.measures]

    @property
    def measures(self) -> list[Measure]:
        return [measure for question in self.measured for measure in question.measures]

    def with_role(self, role: QuestionRole) -> QuestionSpec | None:
        return with_role(self.questions.values(), role)

    def task_of(self, question_code: int) -> Task:
        return next(task for task in self.pages.values() if self.questions[question_code] in task.questions)


class HasQuestions:
    """For `Study`. These settings change `question_list`, which the services then store as rows."""

    pk: Any
    question_rows: Any

    @cached_property
    def question_list(self) -> list[QuestionSpec]:
        """Every question that it could ask, the ready-made ones first."""
        stored = {row.key: row.spec for row in self.question_rows.all()} if self.pk else {}
        return list((READY_MADE | stored).values())

    def question(self, key: str) -> QuestionSpec | None:
        return next((question for question in self.question_list if question.key == key), None)

    @property
    def own_questions(self) -> list[dict[str, Any]]:
        return [definition_of(question) for question in self.question_list if question != READY_MADE.get(question.key)]

    @own_questions.setter
    def own_questions(self, definitions: Any) -> None:
        with _blaming("own_questions"):
            if not (isinstance(definitions, list) and all(isinstance(each, dict) for each in definitions)):
                raise InputError("Give a list of questions.")
            self.question_list = with_own(self.question_list, definitions)

    @property
    def questions(self) -> dict[str, str]:
        return {question.key: question.wording for question in self.question_list if question.key in STANDARD}

    @questions.setter
    def questions(self, by_key: Any) -> None:
        self._revise("questions", "wording", by_key)

    @property
    def task_instructions(self) -> dict[str, str]:
        return {question.key: question.instructions for question in self.question_list if question.key in STANDARD}

    @task_instructions.setter
    def task_instructions(self, by_key: Any) -> None:
        self._revise("task_instructions", "instructions", by_key)

    @property
    def scale(self) -> list[str]:
        return next(list(question.options) for question in self.question_list if question.key == _SCALED)

    @scale.setter
    def scale(self, labels: Any) -> None:
        if not isinstance(labels, list) or len(labels) != len(self.scale):
            raise InputError(f"Give a label, which may be empty, for each of the {len(self.scale)} points.", "scale")
        self._revise("scale", "options", {_SCALED: labels})

    def _revise(self, setting: str, field: str, by_key: Any) -> None:
        """The questions that are left out stay as they are."""
        found = {question.key: question for question in self.question_list}
        with _blaming(setting):
            if not isinstance(by_key, dict) or by_key.keys() - found.keys():
                raise InputError(f"The questions are {', '.join(found)}.")
            for key, value in by_key.items():
                if value != definition_of(found[key])[field]:
                    found[key] = revised(found[key], {field: value})
        self.question_list = list(found.values())


@contextmanager
def _blaming(setting: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(str(error), setting) from None
