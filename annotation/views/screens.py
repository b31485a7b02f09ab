"""What a page shows. Templates get plain words and numbers from here, never an item, so they have nothing to leak."""

import re
from html import escape
from typing import Any

from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from annotation.models import Entry, Item, Kind, Page, Step, Study
from annotation.models.studies import whole_minutes
from annotation.questions import MEANING_TASK, TASK_BY_CODE
from attacks.engine.text.edits import pieces
from attacks.engine.text.words import named_fields

MOST_OPTIONS_IN_A_BAR = 6


def consent(study: Study) -> dict[str, Any]:
    return {
        "title": study.title,
        "consent": study.consent,
        "minutes": study.minutes,
        "from_panel": study.entry == Entry.PANEL,
    }


def step(study: Study, step: Step, *, length: int, passed: bool | None = None) -> tuple[str, dict[str, Any]]:
    """The template and its context. `passed` is for feedback: whether the practice answer was a good one."""
    task, item = TASK_BY_CODE[step.task], step.item
    context: dict[str, Any] = {
        "title": study.title,
        "key": step.key,
        "part": _(task.title),
        "instructions": study.task_instructions.get(task.name) or _(task.instructions),
        "percent": str(100 * step.position // length),
        "minutes": whole_minutes(step.seconds_left),
    }
    if item is None:
        return "volunteer/instructions.html", context | {"general": "" if step.position else study.instructions}

    marked = step.page == Page.FEEDBACK or (task is MEANING_TASK and study.highlight)
    if task.shows_both:
        sides = [(_("Text A"), step.variant_first), (_("Text B"), not step.variant_first)]
        context["texts"] = [(name, _as_html(item, variant=variant, marked=marked)) for name, variant in sides]
    else:
        context["texts"] = [("", _as_html(item, variant=True, marked=marked))]
    context["practice"] = item.kind == Kind.PRACTICE
    if step.page == Page.FEEDBACK:
        return "volunteer/feedback.html", context | {"passed": passed, "explanation": item.explanation}
    options = study.options(task)
    return "volunteer/question.html", context | {
        "question": study.questions.get(task.name) or _(task.question),
        "instruction": item.explanation if item.kind == Kind.INSTRUCTED else "",
        "options": [(str(number), option) for number, option in enumerate(options, 1)],
        "style": "scale" if task.is_rating else "few" if len(options) <= MOST_OPTIONS_IN_A_BAR else "many",
    }


def _as_html(item: Item, *, variant: bool, marked: bool) -> SafeString:
    """Lays a text out as paragraphs or, for a sentence pair, named fields."""
    parts = [(new if variant else old, changed and marked) for old, new, changed in pieces(item.original, item.edits)]
    lines = [""]
    for text, highlighted in parts:
        for number, stretch in enumerate(escape(text).split("\n")):
            if number:
                lines.append("")
            lines[-1] += f"<mark>{stretch}</mark>" if highlighted and stretch else stretch
    # Asked of both versions, so that an edit to a field's name cannot make them differ in layout.
    names, variant_names = ([name for name, _value in named_fields(text)] for text in (item.original, item.text))
    if names and names == variant_names and all(map(str.startswith, lines, (f"{name}: " for name in names))):
        fields = (line.split(": ", 1) for line in lines)
        rows = "".join(f'<dt>{_spaced(name)}</dt><dd class="prose" dir="auto">{value}</dd>' for name, value in fields)
        return mark_safe(f"<dl>{rows}</dl>")
    return mark_safe("".join(f'<p class="prose" dir="auto">{line}</p>' for line in lines if line.strip()))


def _spaced(name: str) -> str:
    """A data set's "Sentence1" or "first_question", as a person would write it."""
    return re.sub(r"_|(?<=[a-z])(?=\d)", " ", name)
