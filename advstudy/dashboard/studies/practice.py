"""A researcher's practice items, one to a line of a text box."""

import csv
from io import StringIO
from typing import Any

from django import forms

from annotation.questions.practice import PRACTICE_FIELDS
from annotation.views.numbers import whole_number

LAYOUT = "question | original | variant | right answers | explanation"


class PracticeField(forms.CharField):
    def __init__(self, items: list[dict[str, Any]]) -> None:
        lines = StringIO()
        rows = (item | {"accepted": " ".join(map(str, item["accepted"]))} for item in items)
        csv.DictWriter(lines, PRACTICE_FIELDS, delimiter="|", lineterminator="\n").writerows(rows)
        super().__init__(
            label="Practice items of your own",
            help_text=f"One to a line: {LAYOUT}. For example: similarity | A big dog. | A large dog. | 4 5 | They mean "
            "the same. Quote a part as in CSV if it holds a bar or begins with a quotation mark.",
            initial=lines.getvalue(),
            required=False,
            max_length=csv.field_size_limit(),
            widget=forms.Textarea({"rows": 3, "dir": "auto"}),
        )

    def clean(self, value: Any) -> list[dict[str, Any]]:
        lines = StringIO(super().clean(value), newline=None)
        try:
            rows = [row for row in csv.reader(lines, delimiter="|", skipinitialspace=True) if any(row)]
            items = [dict(zip(PRACTICE_FIELDS, map(str.strip, row), strict=True)) for row in rows]
        except ValueError:
            raise forms.ValidationError(f"Write each line as: {LAYOUT}") from None
        return [
            item | {"accepted": list(map(whole_number, item["accepted"].replace(",", " ").split()))} for item in items
        ]
