"""Tar and zip files: a folder of texts for each class, a file of lines for each class, or tables."""

import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any

from attacks.errors import InputError
from attacks.formats import limits
from attacks.formats.readers.encodings import find_encoding
from attacks.formats.readers.layouts import Layout, Problem, Reader, Records, sheet_layouts
from attacks.formats.readers.lines import CLASS_WORD
from attacks.formats.readers.sources import Source

UNLABELLED_FOLDER = "unsup"
TABLES_TRIED = 50
_SPLIT = r"(?:train(?:ing)?|test(?:ing)?|dev|val(?:id(?:ation)?)?)"
_ASIDE = re.compile(r"(?:^|/)(?:\.[^/.]|__MACOSX/|~\$)|(?:^|[/._-])(?:read_?me|licen[cs]e)(?:\.[^/]*)?$", re.IGNORECASE)
_TABLE = re.compile(rf".*\.(?:[ct]sv|(?:nd)?jsonl?|xlsx|parquet|txt|{_SPLIT})", re.IGNORECASE)
_CLASS_FILE = re.compile(rf"(?:.*[/._-])?({CLASS_WORD}|(?<=\.)\d)(?:\.txt|\.{_SPLIT})?", re.IGNORECASE)
_IN_CLASS_FOLDER = re.compile(
    rf"(?:.*/)?(?!(?:{_SPLIT}|data|docs?)/)([^/]+)/(?!{_SPLIT}\.)(?:[^/]+\.txt|[^/.]+)", re.IGNORECASE
)

# Each file's path, and a way to open it.
Files = Mapping[str, Callable[[], Any]]


class _BoundedHeader(tarfile.TarInfo):
    """`tarfile` reads an extended header into memory, at whatever size it declares."""

    def _proc_member(self, archive: tarfile.TarFile) -> tarfile.TarInfo:
        if not self.isfile() and self.size > limits.MB:
            raise tarfile.ReadError("a header is too large")
        return super()._proc_member(archive)  # type: ignore[misc]


def tar_files(source: Source) -> Files:
    def extract(offset: int, size: int) -> IO[bytes] | None:
        member = tarfile.TarInfo()
        member.offset_data, member.size = offset, size
        return archive.extractfile(member)

    source.stream.seek(0)
    archive, files = tarfile.open(fileobj=source.stream, mode="r:", tarinfo=_BoundedHeader), {}  # noqa: SIM115
    while member := archive.next():
        archive.members.clear()  # type: ignore[attr-defined]  # or it keeps every header it has read
        if member.isfile():
            files[member.name[-255:]] = partial(extract, member.offset_data, member.size)
            limits.check_files(len(files))
    return files


def open_zip(source: Source) -> zipfile.ZipFile:
    limits.check_files(sum(block.count(b"PK\x01\x02") for block in source.blocks()))  # before the index is read
    archive = source.cleanup.enter_context(zipfile.ZipFile(source.stream))
    for member in archive.infolist():
        if member.header_offset < 0:
            raise zipfile.BadZipFile("bytes are missing")
        if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("The archive has a password or an unusual compression. Unpack it first.", "file")
    return archive


def layouts(
    source: Source, files: Files, read_table: Callable[[Source, IO[bytes]], Iterator[Layout]]
) -> Iterator[Layout]:
    names = [name for name in files if not name.endswith("/") and not _ASIDE.search(name)]
    by_line = {name: match[1] for name in names if (match := _CLASS_FILE.fullmatch(name))}
    by_folder = _class_folders(names)
    sheets: dict[str, Reader] = {}
    if len(set(by_folder.values())) > 1 or any(re.fullmatch(CLASS_WORD, label) for label in by_folder.values()):
        sheets["class folders"] = partial(_classes, files, by_folder, _whole_files)
        names = [name for name in names if name not in by_folder]
    elif len(set(by_line.values())) > 1:
        sheets["class files"] = partial(_classes, files, by_line, _lines_of_files)
        names = [name for name in names if name not in by_line]
    tables = [name for name in names if _TABLE.fullmatch(name)] or ([] if sheets else names)
    for name in sorted(tables, key=lambda name: (name.endswith(".txt"), "train" not in name))[:TABLES_TRIED]:
        sheets[name] = partial(lambda name, within: read_table(within, files[name]()), name)
    return sheet_layouts(source, sheets)


def _class_folders(names: list[str]) -> dict[str, str]:
    """The class of each text file. A folder that holds folders is no class, as IMDB's `train/` is not."""
    folders = {name.rpartition("/")[0] for name in names}
    outer = {str(parent) for folder in folders for parent in PurePosixPath(folder[-255:]).parents}
    found = (
        _IN_CLASS_FOLDER.fullmatch(name) for name in names if name.rpartition("/")[0].removeprefix("./") not in outer
    )
    return {match[0]: match[1] for match in found if match}


def _classes(files: Files, labels: Mapping[str, str], read: Callable[..., Records], source: Source) -> Iterator[Layout]:
    encoding = source.options.encoding or find_encoding(files[name]().read(limits.MB) for name in labels)
    options = replace(source.options, encoding=encoding)

    def sources() -> Iterator[tuple[str, str, Source]]:
        return ((name, label, Source(files[name](), options, source.cleanup)) for name, label in labels.items())

    yield Layout(["text", "label"], lambda: read(sources()), len(labels), encoding=encoding)


def _lines_of_files(sources: Iterator[tuple[str, str, Source]]) -> Records:
    """Lines are counted on from one file to the next."""
    lines = ([line.rstrip("\r\n"), label] for _, label, source in sources for _, line in source.lines())
    for number, cells in enumerate(lines, 1):
        limits.check_rows(number)
        yield number, cells


def _whole_files(sources: Iterator[tuple[str, str, Source]]) -> Records:
    """A text's "line" is its place among the texts."""
    number = unlabelled = 0
    for name, label, source in sources:
        if label == UNLABELLED_FOLDER:
            unlabelled += 1
            continue
        number += 1
        try:
            with source.text() as text:
                yield number, [text.read(limits.ROW_CHARACTERS), label]
        except InputError:
            yield Problem(number, f"{name[-80:]!a} is not {source.encoding} text.")
    if unlabelled:
        yield Problem(number + 1, f"The {unlabelled:,} files in {UNLABELLED_FOLDER}/ have no label.")
