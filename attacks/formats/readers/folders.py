"""Archives with one review a file in `pos/` and `neg/` folders, as IMDB's own. Nothing is unpacked to disk."""

import tarfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import IO

from attacks.errors import InputError
from attacks.formats import limits
from attacks.formats.readers.layouts import Layout, Problem, Records

CLASS_FOLDERS = ("pos", "neg")
UNLABELLED_FOLDER = "unsup"

# Each file's path, and a way to open it.
Members = Iterator[tuple[str, Callable[[], IO[bytes] | None]]]


def is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\0", b"ustar ")


def tar_layout(stream: IO[bytes]) -> Layout:
    def members() -> Members:
        stream.seek(0)
        with tarfile.open(fileobj=stream, mode="r:", tarinfo=_BoundedHeader) as archive:
            while member := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]  # or it keeps every header it has read
                if member.isfile():
                    yield member.name, partial(archive.extractfile, member)

    return _layout(members)


def zip_layout(archive: zipfile.ZipFile) -> Layout:
    return _layout(lambda: ((name, partial(archive.open, name)) for name in archive.namelist()))


class _BoundedHeader(tarfile.TarInfo):
    """`tarfile` reads an extended header into memory, at whatever size it declares."""

    def _proc_member(self, archive: tarfile.TarFile) -> tarfile.TarInfo:
        if not self.isfile() and self.size > limits.MB:
            raise tarfile.ReadError("a header is too large")
        return super()._proc_member(archive)  # type: ignore[misc]


def _layout(members: Callable[[], Members]) -> Layout:
    return Layout(["id", "text", "label"], lambda: _records(members()))


def _records(members: Members) -> Records:
    """A review's "line" is its place among the reviews."""
    reviews = unlabelled = 0
    for count, (name, open_member) in enumerate(members, 1):
        limits.check_rows(count)
        path = PurePosixPath(name)
        if path.suffix.lower() != ".txt" or path.name.startswith("."):
            continue
        folder = path.parent.name.lower()
        unlabelled += folder == UNLABELLED_FOLDER
        if folder not in CLASS_FOLDERS or not (member := open_member()):
            continue
        reviews += 1
        with member:
            content = member.read(limits.ROW_CHARACTERS + 1)
        limits.check_row_length(len(content), reviews)
        try:
            yield reviews, ["/".join(path.with_suffix("").parts[-3:]), content.decode("utf-8-sig"), folder]
        except UnicodeDecodeError:
            yield Problem(reviews, f"{name[-80:]!a} is not UTF-8 text.")
    if not reviews:
        raise InputError(
            "The archive has no .txt files in pos/ and neg/ folders. Unpack it and import a table.", "file"
        )
    if unlabelled:
        yield Problem(reviews + 1, f"The {unlabelled:,} files in {UNLABELLED_FOLDER}/ have no label.")
