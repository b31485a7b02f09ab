"""A file's bytes, and how they become text."""

import codecs
import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from tempfile import TemporaryFile
from typing import IO

from attacks.errors import InputError
from attacks.formats import limits
from attacks.formats.file_options import FileOptions
from attacks.formats.readers.encodings import find_encoding


@dataclass(frozen=True, eq=False)
class Source:
    stream: IO[bytes]
    options: FileOptions
    cleanup: ExitStack

    def blocks(self) -> Iterator[bytes]:
        self.stream.seek(0)
        return iter(partial(self.stream.read, limits.MB), b"")

    def unpacked(self, packed: io.BufferedIOBase | IO[bytes]) -> "Source":
        """Unpacked once, to disk: a bomb or a damaged end is then met before any row is read."""
        copy = self.cleanup.enter_context(TemporaryFile())  # noqa: SIM115
        with packed:
            while block := packed.read(limits.MB):
                copy.write(block)
                limits.check_unpacked_size(copy.tell(), self.stream.tell())
        return replace(self, stream=copy)

    @cached_property
    def encoding(self) -> str:
        return self.options.encoding or find_encoding(self.blocks())

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        codec = "utf-8-sig" if codecs.lookup(self.encoding).name == "utf-8" else self.encoding
        self.stream.seek(0)
        text = io.TextIOWrapper(self.stream, encoding=codec, newline="")
        try:
            yield text
        except UnicodeDecodeError as error:
            near = error.object[max(error.start - 30, 0) : error.end + 10].decode(errors="replace")
            message = f"The text near {near!r} is not {self.encoding}. Mend it, or name the file’s encoding."
            raise InputError(message, "encoding") from None
        finally:
            if not self.stream.closed:
                text.detach()  # or collecting the wrapper would close the stream, which is read more than once

    def lines(self) -> Iterator[tuple[int, str]]:
        """Those that are not blank, with their numbers."""
        with self.text() as text:
            for number, line in enumerate(iter(partial(text.readline, limits.ROW_CHARACTERS + 1), ""), 1):
                limits.check_rows(number)
                limits.check_row_length(len(line), number)
                if not line.isspace():
                    yield number, line
