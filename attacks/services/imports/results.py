"""What previews and imports report. Jobs and uploads store it as JSON, and the API and the commands pass it on."""

from typing import Any, TypedDict


class RowProblem(TypedDict):
    """Why a row of a file is left out."""

    line: int
    message: str


class TableReading(TypedDict, total=False):
    columns: dict[str, str]
    unused_columns: list[str]
    encoding: str
    sheet: str
    sheets: list[str]
    notes: list[str]
    problems: list[RowProblem]


class ImportedRun(TypedDict):
    id: int
    name: str
    method: str
    victim: str
    size: int
    lowercased: bool
    respaced: bool


class ImportResult(TableReading, total=False):
    created: bool
    # Of texts.
    dataset: int
    name: str
    imported: int
    labels: dict[str, int]
    # Of examples.
    run: int
    runs: list[ImportedRun]
    originals: int
    class_map: dict[str, str]
    successful: int
    failed: int
    skipped: int
    errors: int


class ImportPreview(TableReading, total=False):
    error: str
    unrecognised: bool
    headers: list[str]
    size: int
    sample: list[dict[str, Any]]
    # Of texts.
    labels: list[tuple[str, int]]
    fingerprint: str
    # Of examples.
    outcomes: dict[str, int]
    sources: int
    methods: list[str]
    names_victims: bool
    class_numbers: list[int]
    class_names: list[str]
    home: str
    lowercased: bool
    respaced: bool
