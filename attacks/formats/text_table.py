"""A table whose cells are already worded, for a page, a terminal or a Markdown file."""

import re
from typing import NamedTuple

_MARKDOWN_SPECIAL = re.compile(r"[\\`*_|\[\]&]|<(?! )")


class TextTable(NamedTuple):
    header: list[str]
    rows: list[list[str]]

    def plain(self) -> str:
        rows = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)

    def markdown(self) -> str:
        rule = ["---" for _ in self.header]
        return "\n".join(f"| {' | '.join(map(escape_markdown, row))} |" for row in [self.header, rule, *self.rows])


def escape_markdown(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", " ".join(text.split()))
