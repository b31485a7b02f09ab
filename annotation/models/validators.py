"""The shapes of a study's settings, checked alike for the dashboard and the API."""

import re
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import BaseValidator, MaxValueValidator, MinValueValidator, URLValidator

from annotation.questions import TASKS

MOST_PER_TASK = 200
LONGEST_LABEL = 100
LONGEST_WORDING = 20_000
ID_PLACEHOLDER = "{id}"
BARE_CODE = re.compile(r"[A-Za-z0-9_-]{1,100}")  # an exit for a panel that takes a code and has no link
SONA_CODE = re.compile(r"[?&]survey_code=([^&#]*)")
NO_TASK = "Give volunteers at least one task."


def between(low: int, high: int) -> list[BaseValidator]:
    return [MinValueValidator(low), MaxValueValidator(high)]


def validate_counts(counts: Any) -> None:
    _validate_task_names(counts)
    if not all(type(count) is int and 0 <= count <= MOST_PER_TASK for count in counts.values()):
        raise ValidationError(f"Give each task a whole number from 0 to {MOST_PER_TASK}.")
    if not any(counts.values()):
        raise ValidationError(NO_TASK)


def validate_task_wording(wording: Any) -> None:
    _validate_task_names(wording)
    if not all(_is_text(text, LONGEST_WORDING) for text in wording.values()):
        raise ValidationError(f"Give each task a text of up to {LONGEST_WORDING:,} characters.")


def validate_scale(scale: Any) -> None:
    if not (isinstance(scale, list) and len(scale) == 5 and all(_is_text(point, LONGEST_LABEL) for point in scale)):
        raise ValidationError(f"Word all five points, in up to {LONGEST_LABEL} characters each.")


def validate_class_names(names: Any) -> None:
    if not (isinstance(names, dict) and all(_is_text(text, LONGEST_LABEL) for text in [*names, *names.values()])):
        raise ValidationError(f"Give each label a name of up to {LONGEST_LABEL} characters.")
    if len(set(names.values())) < len(names):
        raise ValidationError("Give each label a different name.")


def validate_exit(link_or_code: str) -> None:
    if BARE_CODE.fullmatch(link_or_code):
        return
    message = "Give a whole link, from https://, or only a code of letters and digits."
    URLValidator(schemes=["https", "http"], message=message)(link_or_code.replace(ID_PLACEHOLDER, "id"))
    if (sona := SONA_CODE.search(link_or_code)) and sona[1] != ID_PLACEHOLDER:
        raise ValidationError(f"Write survey_code={ID_PLACEHOLDER} in this link, or SONA will credit nobody.")


def _validate_task_names(by_task: Any) -> None:
    if not isinstance(by_task, dict) or by_task.keys() - TASKS.keys():
        raise ValidationError(f"The tasks are {', '.join(TASKS)}.")


def _is_text(text: Any, longest: int) -> bool:
    return isinstance(text, str) and bool(text.strip()) and len(text) <= longest and "\0" not in text
