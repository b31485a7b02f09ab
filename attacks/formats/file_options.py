"""All that can be chosen about how a file is read. The preview, the API and the commands make their fields of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from attacks.engine.options import Option, options_of
from attacks.formats import limits


@dataclass(frozen=True)
class FileOptions:
    """What any table needs. Each kind of content has a subclass, with its columns and any options of its own."""

    # The roles for which a column may be chosen, and their titles.
    COLUMNS: ClassVar[Mapping[str, str]] = {}

    # Role -> header. An empty header means that no column has that role.
    columns: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = Option(
        str,
        "Sheet or list",
        "The sheet of a workbook, list in a JSON file, or file in an archive.",
        unset="the first that has the columns",
    ).as_field()
    header_row: int | None = Option(
        int,
        "Header row",
        "The line that names the columns, or 0 if none does.",
        unset="the first that looks like it",
        low=0,
        high=limits.ROWS,
        refusal="The header row is a line's number, or 0 if there is no header.",
    ).as_field()
    encoding: str | None = Option(
        str, "Encoding", "The text's encoding, such as utf-8, cp1250 or shift_jis.", unset="UTF-8 or one of Excel’s"
    ).as_field()

    def __post_init__(self) -> None:
        for name, option in options_of(type(self)).items():
            option.check(name, getattr(self, name))


@dataclass(frozen=True)
class TextFileOptions(FileOptions):
    COLUMNS = {"text": "Text", "label": "Label"}


@dataclass(frozen=True)
class ExampleFileOptions(FileOptions):
    COLUMNS = {
        "original": "Original",
        "adversarial": "Adversarial text",
        "label": "True label",
        "outcome": "Outcome",
        "method": "Method",
        "victim": "Model attacked",
    }


FILE_OPTIONS: dict[str, type[FileOptions]] = {"texts": TextFileOptions, "examples": ExampleFileOptions}
