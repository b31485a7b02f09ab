"""What a page shows. Templates get plain words and numbers from here, never an item, so they have nothing to leak."""

import math
from html import escape
from typing import Any

from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from annotation.models import Entry, Item, Kind, Page, Step, Study
from annotation.questions import SIMILARITY, TASK_BY_CODE
from attacks.engine.edits import pieces
from attacks.formats.uniform import named_fields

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
        "part": task.title,
        "instructions": study.task_instructions.get(task.name, task.instructions),
        "percent": str(100 * step.position // length),
        "minutes": math.ceil(step.seconds_left / 60),
    }
    if item is None:
        return "volunteer/instructions.html", context | {"general": "" if step.position else study.instructions}

    marked = step.page == Page.FEEDBACK or (task is SIMILARITY and study.highlight)
    if task.shows_both:
        sides = [
            _as_html(item, variant=variant, marked=marked) for variant in (step.variant_first, not step.variant_first)
        ]
        context["texts"] = list(zip([_("Text A"), _("Text B")], sides, strict=True))
    else:
        context["texts"] = [("", _as_html(item, variant=True, marked=marked))]
    context["practice"] = item.kind == Kind.PRACTICE
    if step.page == Page.FEEDBACK:
        return "volunteer/feedback.html", context | {"passed": passed, "explanation": item.explanation}
    options = study.options(task)
    return "volunteer/question.html", context | {
        "question": study.questions.get(task.name, task.question),
        "options": [(str(number), option) for number, option in enumerate(options, 1)],
        "style": "scale" if task is SIMILARITY else "few" if len(options) <= MOST_OPTIONS_IN_A_BAR else "many",
    }


def _as_html(item: Item, *, variant: bool, marked: bool) -> SafeString:
    parts = [(new if variant else old, changed and marked) for old, new, changed in pieces(item.original, item.edits)]
    fields = named_fields("".join(text for text, _marked in parts))
    if not fields:
        return mark_safe(f'<p class="prose" dir="auto">{_stretch(parts, 0, math.inf)}</p>')
    lines = "".join(text for text, _marked in parts).split("\n")
    rows, end = [], -1
    for line, (name, value) in zip(lines, fields, strict=True):
        end += len(line) + 1
        rows.append(
            f'<dt>{escape(name)}</dt><dd class="prose" dir="auto">{_stretch(parts, end - len(value), end)}</dd>'
        )
    return mark_safe(f"<dl>{''.join(rows)}</dl>")


def _stretch(parts: list[tuple[str, bool]], start: int, end: float) -> str:
    """The characters from `start` to `end`, escaped, with the marked ones highlighted."""
    html, offset = [], 0
    for text, marked in parts:
        if offset < end and (inside := text[max(0, start - offset) : int(min(len(text), end - offset))]):
            html.append(f"<mark>{escape(inside)}</mark>" if marked else escape(inside))
        offset += len(text)
    return "".join(html)
