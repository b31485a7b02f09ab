"""What volunteers call the classes, one to a line of a text box."""

from typing import Any

from django import forms

from annotation.design.plan import MOST_CLASSES
from annotation.models.wording import default_class_names


class ClassNamesField(forms.CharField):
    """Has a line for each class of the runs. The default names suit few data sets, and show only for those."""

    def __init__(self, names: dict[str, str], classes: list[str]) -> None:
        self._defaults = dict(names.items() & default_class_names().items())
        offered = classes if len(classes) <= MOST_CLASSES else []
        self._labels = list(dict.fromkeys([*offered, *(label for label in names if label not in self._defaults)]))
        lines = "\n".join(f"{label} = {names.get(label, '')}".strip() for label in self._labels)
        super().__init__(
            label="Names of the classes",
            help_text="Name or translate a class after its “=”. One without a name is shown as it is in the data.",
            initial=lines,
            required=False,
            widget=forms.Textarea({"rows": 4, "data-offered": lines}),
        )

    def clean(self, value: Any) -> dict[str, str]:
        typed = dict(self._read(line.strip()) for line in super().clean(value).splitlines() if line.strip())
        kept = {label: name for label, name in sorted(self._defaults.items()) if name not in typed.values()}
        return {label: name for label, name in (kept | typed).items() if name}

    def _read(self, line: str) -> tuple[str, str]:
        """A label may hold the sign too, as "<=50K" does, so the known ones are tried first."""
        for label in [*sorted(self._labels, key=len, reverse=True), line.partition(" = ")[0], line.partition("=")[0]]:
            if line.startswith(label) and (rest := line.removeprefix(label).lstrip()).startswith("="):
                return label.strip(), rest[1:].strip()
        raise forms.ValidationError("Write each line as: label = name")
