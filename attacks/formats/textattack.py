"""TextAttack's CSV log: the marks that it puts in texts, taken out and put in."""

import re
from collections.abc import Sequence

from attacks.engine.text.edits import Edit, pieces
from attacks.engine.text.words import FIELD_NAME, named_fields

COLUMNS = (
    "original_text",
    "perturbed_text",
    "original_score",
    "perturbed_score",
    "original_output",
    "perturbed_output",
    "ground_truth_output",
    "num_queries",
    "result_type",
)
LINE_BREAK = "<SPLIT>"

_ANSI = re.compile(r"\x1b\[[\d;]*m")
_FONT = re.compile(r"<font color = \w+>([^<>]*)</font>")
_MARKED_NAME = re.compile(r"\[\[\[\[([^\[\]]+)\]\]\]\](?=:)")
_BRACKETS = re.compile(r"\[\[([^\[\]]{1,200})\]\]")
_FIELD_START = re.compile(rf"^{FIELD_NAME}(?=: )", re.MULTILINE)
_BETWEEN_FIELDS = re.compile(rf"(?:>>>>|(?:\r?\n)+)(?={FIELD_NAME}: )")
_WORD = re.compile(r"[^\s\[\]]+")


def unmark(original: str, perturbed: str) -> tuple[str, str]:
    """Both texts without marks, in any of the styles. A sentence pair becomes `Name: text` lines."""
    original, perturbed = _without_colours(original), _without_colours(perturbed)
    return _lines(_without_brackets(original, perturbed)), _lines(_without_brackets(perturbed, original))


def mark(original: str, edits: Sequence[Edit]) -> tuple[str, str]:
    """Both texts as TextAttack would log them."""
    parts = list(pieces(original, edits))
    before = "".join(_WORD.sub(r"[[\g<0>]]", old) if changed else old for old, _, changed in parts)
    after = "".join(_WORD.sub(r"[[\g<0>]]", new) if changed else new for _, new, changed in parts)
    return _one_line(before), _one_line(after)


def _without_colours(text: str) -> str:
    for _ in range(2):  # a field's name is marked twice, as bold and as underlined
        text = _FONT.sub(r"\1", text)
    return _MARKED_NAME.sub(r"\1", _ANSI.sub("", text))


def _without_brackets(text: str, counterpart: str) -> str:
    """Marks show changes, so lone brackets that stand alike in both texts, as in a wiki link, are the writer's own."""
    if text == counterpart:
        return text
    parts = _BRACKETS.split(text)
    if set(parts[1::2]).isdisjoint(_BRACKETS.findall(counterpart)):
        return "".join(parts)
    unchanged = set(map(_surroundings, _BRACKETS.finditer(counterpart)))

    def replace(match: re.Match[str]) -> str:
        around = _surroundings(match)
        return match[0] if around in unchanged and around.count("[[") == around.count("]]") == 1 else match[1]

    return _BRACKETS.sub(replace, text)


def _surroundings(match: re.Match[str]) -> str:
    return match.string[max(match.start() - 5, 0) : match.end() + 5]


def _lines(text: str) -> str:
    """Any line break is logged as the separator of fields is, so only the names prove a pair."""
    text = text.replace(LINE_BREAK, "\n")
    pair = _BETWEEN_FIELDS.sub("\n", text) if _FIELD_START.match(text) else text
    return pair if named_fields(pair) else text


def _one_line(text: str) -> str:
    if named_fields(text):
        text = _FIELD_START.sub(r"[[[[\g<0>]]]]", text)
    return text.replace("\n", LINE_BREAK)
