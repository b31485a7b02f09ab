"""Questions gathered onto pages. A task is one such page, given for several texts or, as a survey, once."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

from annotation.questions.base import Practice, QuestionSpec, Shows, SurveyTime
from annotation.questions.measures import QuestionRole


@dataclass(frozen=True)
class Task:
    """It has the key and the code of the question that the others joined."""

    name: str
    code: int
    questions: tuple[QuestionSpec, ...] = field(compare=False)

    @classmethod
    def of(cls, questions: Sequence[QuestionSpec]) -> "Task":
        return cls(questions[0].key, questions[0].code, tuple(questions))

    @property
    def short_title(self) -> str:
        return " + ".join(question.name for question in self.questions)

    @property
    def shows(self) -> Shows:
        return self.questions[0].shows

    @property
    def has_false_alarms(self) -> bool:
        return self.shows is Shows.ONE and bool(self.with_role(QuestionRole.DETECTION))

    @property
    def may_highlight(self) -> bool:
        return self.shows is Shows.BOTH and not self.with_role(QuestionRole.DETECTION)

    @property
    def exposure(self) -> int:
        """How much it gives away. Seeing both versions teaches what edits look like, and highlights teach more."""
        return (self.shows is Shows.BOTH) + self.may_highlight

    @property
    def practice(self) -> Sequence[Practice]:
        """For its first question."""
        return self.questions[0].practice

    @property
    def instructed(self) -> QuestionSpec | None:
        """The question that its reading checks are about."""
        return next((question for question in self.questions if question.instructable), None)

    def with_role(self, role: QuestionRole) -> QuestionSpec | None:
        return with_role(self.questions, role)

    def without(self, role: QuestionRole) -> "Task":
        return replace(self, questions=tuple(question for question in self.questions if question.role is not role))

    def originals_per_row(self, methods: int) -> int:
        """How many unchanged texts it shows for one variant from each method."""
        return max(question.originals_per_row(methods) for question in self.questions)

    def seconds(self, words: float) -> float:
        """The text is read once, at the pace of the question that takes most care."""
        deciding = sum(question.preset.seconds_to_decide or question.seconds_to_decide for question in self.questions)
        return deciding + words * max(question.preset.seconds_per_word for question in self.questions)


def with_role(questions: Iterable[QuestionSpec], role: QuestionRole) -> QuestionSpec | None:
    return next((question for question in questions if question.role is role), None)


def text_tasks(questions: Sequence[QuestionSpec], counted: Collection[str]) -> list[Task]:
    """In the order given, which puts the blind ones first."""
    tasks = [
        Task.of([first, *(question for question in questions if question.page == first.key)])
        for first in questions
        if first.key in counted and first.leads_a_task
    ]
    return sorted(tasks, key=lambda task: (task.exposure, task.code))


def surveys(questions: Sequence[QuestionSpec]) -> dict[SurveyTime, Task]:
    pages = {when: [q for q in questions if q.shows is Shows.NONE and q.when is when] for when in SurveyTime}
    return {when: Task.of(page) for when, page in pages.items() if page}
