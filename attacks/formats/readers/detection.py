"""Unpacks a file and tells its kind from its first bytes, since names are often wrong."""

import gzip
import io
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import PurePosixPath
from tempfile import TemporaryFile
from typing import IO

from attacks.errors import InputError
from attacks.formats import limits
from attacks.formats.readers import delimited, folders, json_rows, workbook
from attacks.formats.readers.layouts import Layout

HEAD_BYTES = 4096
# Reading a zip file's index takes ten times its size in memory.
ZIP_ENTRIES = 500_000
_ZIP_ENTRY = b"PK\x01\x02"
_OTHER_KINDS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file",
    b"PAR1": "a Parquet file",
    b"%PDF": "a PDF",
    b"BZh9": "packed with bzip2",
    b"\xfd7zXZ": "packed with xz",
    b"\x1f\x8b": "packed twice",
    b"PK\x03\x04": "packed twice",
}


def find_layouts(file: IO[bytes], cleanup: ExitStack) -> Iterator[Layout]:
    size = file.seek(0, io.SEEK_END)
    limits.check_file_size(size)
    head = _head(file)
    if head.startswith(b"PK\x03\x04"):
        return _zip_layouts(file, size, cleanup)
    if head.startswith(b"\x1f\x8b"):
        file = _unpacked(gzip.GzipFile(fileobj=file, mode="rb"), file, cleanup)
    return _plain_layouts(file)


def _head(stream: IO[bytes]) -> bytes:
    stream.seek(0)
    head = stream.read(HEAD_BYTES)
    stream.seek(0)
    return head


def _unpacked(packed: io.BufferedIOBase | IO[bytes], source: IO[bytes], cleanup: ExitStack) -> IO[bytes]:
    """Unpacked once, to disk: a bomb or a damaged end is then met before any row is read."""
    copy = cleanup.enter_context(TemporaryFile())  # noqa: SIM115
    with packed:
        while block := packed.read(limits.MB):
            copy.write(block)
            limits.check_unpacked_size(copy.tell(), source.tell())
    return copy


def _plain_layouts(stream: IO[bytes]) -> Iterator[Layout]:
    head = _head(stream)
    for signature, kind in _OTHER_KINDS.items():
        if head.startswith(signature):
            raise InputError(f"The file is {kind}. Save it as CSV, JSON Lines or .xlsx.", "file")
    if folders.is_tar(head):
        return iter([folders.tar_layout(stream)])
    return json_rows.layouts(stream) if json_rows.is_json(head) else delimited.layouts(stream)


def _zip_layouts(file: IO[bytes], packed_size: int, cleanup: ExitStack) -> Iterator[Layout]:
    if sum(block.count(_ZIP_ENTRY) for block in iter(lambda: file.read(limits.MB), b"")) > ZIP_ENTRIES:
        raise InputError(f"The archive holds more than {ZIP_ENTRIES:,} files.", "file")
    archive = cleanup.enter_context(zipfile.ZipFile(file))
    size = sum(member.file_size for member in archive.infolist())
    limits.check_unpacked_size(size, packed_size)
    for member in archive.infolist():
        if member.header_offset < 0:
            raise zipfile.BadZipFile("bytes are missing")
        if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("The archive has a password or an unusual compression. Unpack it first.", "file")
    names = [name for name in archive.namelist() if not name.endswith("/") and PurePosixPath(name).name[:1] != "."]
    if "[Content_Types].xml" in names:
        return workbook.layouts(file, size, cleanup)
    if len(names) == 1:
        return _plain_layouts(_unpacked(archive.open(names[0]), file, cleanup))
    return iter([folders.zip_layout(archive)])
