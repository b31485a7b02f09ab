import re
from pathlib import PurePath
from typing import Any

from django import forms

from advstudy.dashboard.forms import option_field
from attacks.engine.options import options_of
from attacks.formats import examples, limits, texts
from attacks.formats.file_options import FILE_OPTIONS
from attacks.models import Upload

NEEDED = {"texts": texts.REQUIRED, "examples": examples.REQUIRED}
_EXTENSIONS = re.compile(r"(\.(csv|tsv|txt|json|jsonl|ndjson|xlsx|parquet|gz|tgz|tar|zip))+$", re.IGNORECASE)


class FileForm(forms.Form):
    file = forms.FileField(
        max_length=255,
        help_text=f"CSV, TSV, JSON, JSON Lines, Excel (.xlsx) or Parquet, up to {limits.FILE_BYTES // limits.MB} MB. "
        "It may be packed with gzip, zip or tar.",
        widget=forms.FileInput({"data-max-bytes": limits.FILE_BYTES}),
    )


class ColumnsForm(forms.Form):
    def __init__(self, upload: Upload, data: Any = None) -> None:
        super().__init__(data, prefix="column", initial=upload.preview.get("columns", {}))
        headers = list(dict.fromkeys(upload.preview.get("headers", [])))
        choices = [(header, header[:60]) for header in headers]
        for role, label in FILE_OPTIONS[upload.kind].COLUMNS.items() if headers else ():
            needed = role in NEEDED[upload.kind]
            self.fields[role] = forms.ChoiceField(
                label=label, required=needed, choices=[("", "Choose" if needed else "None"), *choices]
            )


class FileOptionsForm(forms.Form):
    def __init__(self, upload: Upload, data: Any = None) -> None:
        super().__init__(data, prefix="option", initial=upload.options)
        for name, option in options_of(FILE_OPTIONS[upload.kind]).items():
            self.fields[name] = option_field(option)
        if len(sheets := upload.preview.get("sheets", [])) > 1:
            choices = [("", "First that fits"), *((name, name) for name in sheets)]
            self.fields["sheet"] = forms.ChoiceField(label=self.fields["sheet"].label, choices=choices, required=False)
        elif "sheets" in upload.preview and "sheet" not in upload.options:
            del self.fields["sheet"]

    def changes_headers(self) -> bool:
        return not {"sheet", "header_row"}.isdisjoint(self.changed_data)


class TextsForm(forms.Form):
    name = forms.CharField(max_length=limits.NAME_CHARACTERS, label="Name of the data set")

    def __init__(self, upload: Upload, data: Any = None) -> None:
        name = _EXTENSIONS.sub("", PurePath(upload.file_name).name)[: limits.NAME_CHARACTERS]
        super().__init__(data, initial={"name": name})


class ExamplesForm(TextsForm):
    victim = forms.CharField(
        max_length=limits.NAME_CHARACTERS,
        label="Victim",
        required=False,
        help_text="The model that was attacked. Name it alike in every log, since runs are compared by victim.",
        widget=forms.TextInput({"list": "victims"}),
    )
    classes = forms.CharField(label="Class names", required=False)

    def __init__(self, upload: Upload, data: Any = None) -> None:
        super().__init__(upload, data)
        preview = upload.preview
        self.fields["name"].label = "Name"
        if not preview.get("methods"):
            self.fields["name"].help_text = "Reports call the method by this name, for example “TextFooler”."
        if preview.get("names_victims"):
            del self.fields["victim"]
        if numbers := preview.get("class_numbers"):
            self.initial["classes"] = ", ".join(preview["class_names"])
            self.fields["classes"].help_text = (
                f"The file numbers its classes, up to {numbers[-1]}. Name them in order from 0, with commas between, "
                "for example “negative, positive”. Volunteers see these names when asked for a text's class."
            )
        else:
            del self.fields["classes"]

    def clean_classes(self) -> list[str]:
        names = self.cleaned_data["classes"]
        return names.split(",") if names else []
