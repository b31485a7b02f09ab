"""Unpacks a file and tells its kind from its first bytes, since names are often wrong."""

import gzip
import io
from collections.abc import Iterator
from functools import partial
from typing import IO

from attacks.errors import InputError
from attacks.formats import limits
from attacks.formats.readers import archives, binary, delimited, json_rows, lines
from attacks.formats.readers.layouts import Layout
from attacks.formats.readers.sources import Source

_GZIP = b"\x1f\x8b"
_OTHER_KINDS = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file",
    b"%PDF": "a PDF",
    b"BZh9": "packed with bzip2",
    b"\xfd7zXZ": "packed with xz",
    _GZIP: "packed twice",
    b"PK\x03\x04": "packed twice",
}


def find_layouts(source: Source, packed: bool = False) -> Iterator[Layout]:
    size = source.stream.seek(0, io.SEEK_END)
    head = next(source.blocks(), b"")
    if not packed:
        limits.check_file_size(size)
    if head.startswith(_GZIP) and not packed:
        source.stream.seek(0)
        source = source.unpacked(gzip.GzipFile(fileobj=source.stream, mode="rb"))
        head = next(source.blocks(), b"")
    elif head.startswith(b"PK\x03\x04"):
        archive = archives.open_zip(source)
        limits.check_unpacked_size(unpacked_size := sum(member.file_size for member in archive.infolist()), size)
        if "[Content_Types].xml" in archive.namelist():
            return binary.workbook_layouts(source, unpacked_size)
        if not packed:
            return archives.layouts(source, {name: partial(archive.open, name) for name in archive.namelist()}, _member)
    if head[257:263] in (b"ustar\0", b"ustar ") and not packed:
        return archives.layouts(source, archives.tar_files(source), _member)
    if head.startswith(b"PAR1"):
        return binary.parquet_layouts(source)
    for signature, kind in _OTHER_KINDS.items():
        if head.startswith(signature):
            raise InputError(f"The file is {kind}. Save it as CSV, JSON Lines or .xlsx.", "file")
    return (layout._replace(encoding=source.encoding) for layout in _text_layouts(source))


def _member(archive: Source, member: IO[bytes]) -> Iterator[Layout]:
    return find_layouts(archive.unpacked(member), packed=True)


def _text_layouts(source: Source) -> Iterator[Layout]:
    if json_rows.is_json(source):
        return json_rows.layouts(source)
    return iter(list(lines.layouts(source)) or delimited.layouts(source))
