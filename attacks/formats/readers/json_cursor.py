"""Walks a JSON document of any size, holding one value at a time and counting lines."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from attacks.errors import InputError
from attacks.formats import limits

_SPACE = re.compile(r"[ \t\r\n]*")
# Numbers stay as written: a label is a name, and no number is too long to read.
DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)


def too_deep(line: int) -> InputError:
    return InputError(f"The JSON on line {line} is nested more than {limits.NESTING} levels deep.", "file")


class Cursor:
    def __init__(self, text: IO[str]) -> None:
        self.line = 1
        self._text = text
        self._buffer = ""
        self._position = 0
        self._exhausted = False

    def peek(self) -> str:
        """The next character that is not white space, or nothing at the end of the file."""
        while True:
            self._fill()
            space = _SPACE.match(self._buffer, self._position)
            self._move_to(space.end() if space else self._position)
            if self._position < len(self._buffer) or self._exhausted:
                return self._buffer[self._position : self._position + 1]

    def value(self) -> Any:
        self.peek()
        self._fill()
        try:
            value, end = DECODER.raw_decode(self._buffer, self._position)
        except RecursionError:
            raise too_deep(self.line) from None
        except json.JSONDecodeError as error:
            if not self._exhausted and (error.msg.startswith("Unterminated") or error.pos >= len(self._buffer) - 8):
                limits.check_row_length(len(self._buffer) - self._position, self.line)
            self._move_to(error.pos)
            raise self.invalid(error.msg.removesuffix(" at")) from None
        limits.check_row_length(end - self._position, self.line)
        self._move_to(end)
        return value

    def entries(self) -> Iterator[str]:
        """Stops before each value of the list or object ahead, giving its key. The caller must read the value."""
        closing = "]" if self.peek() == "[" else "}"
        self._position += 1
        count = 0
        while self.peek() != closing:
            limits.check_rows(count + 1)
            key = count
            if closing == "}":
                key = self.value()
                self._expect(":")
            self.peek()
            yield str(key)
            count += 1
            if self.peek() != closing:
                self._expect(",")
        self._position += 1

    def invalid(self, reason: str) -> InputError:
        return InputError(f"The JSON is not valid on line {self.line}. {reason}.", "file")

    def _expect(self, character: str) -> None:
        if (found := self.peek()) != character:
            raise self.invalid(f"Expecting '{character}'" if found else "The file ends too early")
        self._position += 1

    def _fill(self) -> None:
        if not self._exhausted and len(self._buffer) - self._position <= limits.ROW_CHARACTERS:
            more = self._text.read(2 * limits.ROW_CHARACTERS)
            self._exhausted = len(more) < 2 * limits.ROW_CHARACTERS
            self._buffer, self._position = self._buffer[self._position :] + more, 0

    def _move_to(self, position: int) -> None:
        self.line += self._buffer.count("\n", self._position, position)
        self._position = position
