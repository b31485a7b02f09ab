"""What a page shows. Templates get plain words and numbers from here, never an item, so they have nothing to leak."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from html import escape
from itertools import pairwise
from typing import Any

from django.http import QueryDict
from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from annotation.models import Entry, Item, Kind, Page, Step, Study
from annotation.models.studies import whole_minutes
from annotation.questions.base import QuestionSpec, Shows
from annotation.questions.folding import fold
from annotation.questions.marking import Marking, markable_spans
from annotation.questions.tasks import Task
from annotation.services.answering import Given, asked_on
from attacks.engine.text.edits import Piece, pieces
from attacks.engine.text.moves import real_changes
from attacks.engine.text.words import named_fields

MOST_OPTIONS_IN_A_BAR = 6
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")  # Hebrew, Arabic and their neighbours
_SHORT_WORD = 2  # letters, which make too small a target for a finger
_FOLD_SIGN = '<label class="fold" for="unfold" aria-hidden="true"></label>'  # a tap on it works the page's switch

Stretch = tuple[str, str]  # of a text, and the markup to format it into


def consent(study: Study) -> dict[str, Any]:
    return {
        "title": study.title,
        "consent": study.consent,
        "minutes": study.minutes,
        "from_panel": study.entry == Entry.PANEL,
    }


def step(study: Study, step: Step, *, length: int, passed: bool | None = None) -> tuple[str, dict[str, Any]]:
    """The template and its context. `passed` is for feedback: whether the practice answer was a good one."""
    task, item = study.questionnaire.pages[step.task], step.item
    context: dict[str, Any] = {
        "title": study.title,
        "key": step.key,
        "part": heading(task),
        "percent": str(100 * step.position // length),
        "minutes": whole_minutes(step.seconds_left),
    }
    if step.page == Page.HAND_IN:
        return "volunteer/hand_in.html", context
    general = "" if step.position else study.instructions
    if step.page == Page.INSTRUCTIONS:
        return "volunteer/instructions.html", context | {
            "instructions": _instructions(task.questions),
            "general": general,
            "has_numbers": any(question.choices for question in task.questions),
            "closes_earlier": study.annotators and _shows_more_than_the_last(study, task),
        }

    questions = asked_on(study, step)
    if item is None:
        context["general"] = general
    else:
        context["practice"] = item.kind == Kind.PRACTICE
        marked = step.page == Page.FEEDBACK or study.highlights(task)
        folded = study.folds(task) and not context["practice"] and not named_fields(item.original)
        context["texts"] = _texts(item, step, questions, marked=marked, folded=folded)
        context["folded"] = folded and _FOLD_SIGN in context["texts"][0][1]
        if step.page == Page.FEEDBACK:
            return "volunteer/feedback.html", context | {"passed": passed, "explanation": item.explanation}
    check = (task.instructed, item.explanation) if item and item.kind == Kind.INSTRUCTED else (None, "")
    return "volunteer/question.html", context | {"questions": _questions_html(tuple(questions), *check, get_language())}


def given_in(form: QueryDict, study: Study, step: Step) -> Given:
    """Reads back the fields that the step's page has."""
    return [form.getlist(_field_name(index)) for index in range(len(asked_on(study, step)))]


def translated(question: QuestionSpec) -> QuestionSpec:
    """Ready-made wording is kept in English, for the reports."""
    return replace(question, wording=_(question.wording), options=tuple(map(_, question.options)))


def _field_name(index: int) -> str:
    """By its place on the page, since a question's key may say what the study is after."""
    return f"choice-{index + 1}" if index else "choice"


def heading(task: Task) -> str:
    first = task.questions[0]
    if first.preset.heading and len(task.questions) == 1:
        return _(first.preset.heading)
    return _("A few questions") if task.shows is Shows.NONE else _("Read and answer")


def _shows_more_than_the_last(study: Study, task: Task) -> bool:
    return any(later == task and later.exposure > earlier.exposure for earlier, later in pairwise(study.tasks))


def _instructions(questions: Sequence[QuestionSpec]) -> str:
    """Ready-made instructions may open with the same sentence, which a shared page says only once."""
    first, *others = dict.fromkeys(
        _(question.instructions) or _("You will be asked: “%(question)s”") % {"question": _(question.wording)}
        for question in questions
    )
    opening = _(questions[0].instructions).partition(". ")[0] + ". "
    return "\n\n".join([first, *(text.removeprefix(opening) for text in others)])


@lru_cache(maxsize=256)
def _questions_html(
    questions: tuple[QuestionSpec, ...], checked: QuestionSpec | None, instruction: str, language: str
) -> SafeString:
    """Knows no item, so it cannot differ between methods and originals, and is drawn only once."""
    fields = [
        {
            "partial": f"volunteer/kinds/{question.kind}.html",
            "name": _field_name(index),
            "instruction": instruction if question == checked else "",
            "question": translated(question),
        }
        for index, question in enumerate(questions)
    ]
    first = questions[0]
    fits_a_bar = len(questions) == 1 and first.shows is not Shows.NONE and len(first.options) <= MOST_OPTIONS_IN_A_BAR
    context = {
        "fields": fields,
        "instructions": _instructions(questions) if any(question.instructions for question in questions) else "",
        "style": "many" if not fits_a_bar or first.is_written else "scale" if first.kind == "rating" else "few",
    }
    return render_to_string("volunteer/questions.html", context)


def _texts(
    item: Item, step: Step, questions: Sequence[QuestionSpec], *, marked: bool, folded: bool
) -> list[tuple[str, SafeString]]:
    for index, question in enumerate(questions):
        if isinstance(question, Marking) and question.shows is Shows.ONE:
            return [("", _as_html(item, _markable(item.text, _field_name(index))))]
    cut = list((real_changes if marked else pieces)(item.original, item.edit_rows))
    original, variant = _stretches(cut, marked=marked, folded=folded)
    if questions[0].shows is Shows.ONE:
        return [("", _as_html(item, variant))]
    first, second = (variant, original) if step.variant_first else (original, variant)
    return [(_("Text A"), _as_html(item, first)), (_("Text B"), _as_html(item, second))]


def _stretches(cut: list[Piece], *, marked: bool, folded: bool) -> tuple[list[Stretch], list[Stretch]]:
    """The original's and the variant's, which are folded alike."""
    original: list[Stretch] = []
    variant: list[Stretch] = []
    for number, (old, new, changed) in enumerate(cut, 1):
        if folded and not changed and old == new:
            before, hidden, after = fold(old, after_a_change=number > 1, before_a_change=number < len(cut))
            if hidden:
                shared = [(before, "{}"), *_folded(hidden), (after, "{}")]
                original += shared
                variant += shared
                continue
        markup = "<mark>{}</mark>" if changed and marked else "{}"
        original.append((old, markup))
        variant.append((new, markup))
    return original, variant


def _folded(hidden: str) -> list[Stretch]:
    """One sign stands for it all, however many paragraphs it spans."""
    first, line_break, rest = hidden.partition("\n")
    markup = '<span class="folded">{}</span>'
    return [(first, _FOLD_SIGN + markup), (line_break + rest, markup)]


def _markable(text: str, field: str) -> list[Stretch]:
    """Made from the text alone, so that no word's markup can tell whether it was edited."""
    stretches, at = [], 0
    for number, (start, end) in enumerate(markable_spans(text), 1):
        classes = "word" if end - start > _SHORT_WORD else "word short"
        box = f'<label class="{classes}"><input type="checkbox" name="{field}" value="{number}">{{}}</label>'
        stretches += [(text[at:start], "{}"), (text[start:end], box)]
        at = end
    return [*stretches, (text[at:], "{}")]


def _as_html(item: Item, stretches: list[Stretch]) -> SafeString:
    """Lays a text out as paragraphs or, for a sentence pair, named fields."""
    marked_up = []
    for text, wrapping in stretches:
        if "\n" in text:  # no markup may span two paragraphs
            marked_up.append("\n".join(line and wrapping.format(line) for line in escape(text).split("\n")))
        elif text:
            marked_up.append(wrapping.format(escape(text)))
    lines = "".join(marked_up).split("\n")
    prose = f'class="prose" dir="{_direction(item.original)}"'
    names = _parts_named_in(item.original)
    # Asked of both versions, so that an edit to a field's name cannot make them differ in layout.
    if names and names == _parts_named_in(item.text) and all(map(str.startswith, lines, (f"{n}: " for n in names))):
        fields = (line.split(": ", 1) for line in lines)
        rows = "".join(f"<dt>{_(_spaced(name))}</dt><dd {prose}>{value}</dd>" for name, value in fields)
        return mark_safe(f"<dl>{rows}</dl>")
    return mark_safe("".join(f"<p {prose}>{line}</p>" for line in lines if line.strip()))


def _parts_named_in(text: str) -> list[str]:
    return [name for name, _value in named_fields(text)]


def _direction(original: str) -> str:
    """By most of the original's letters. A browser goes by the first, which a name or an edit can turn."""
    right_to_left = 0 if original.isascii() else len(_RIGHT_TO_LEFT.findall(original))
    return "rtl" if right_to_left and 2 * right_to_left > sum(map(str.isalpha, original)) else "auto"


def _spaced(name: str) -> str:
    """A data set's "Sentence1" or "first_question", as a person would write it."""
    return re.sub(r"_|(?<=[a-z])(?=\d)", " ", name)
