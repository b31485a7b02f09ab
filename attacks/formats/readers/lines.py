"""Text files that are no table: a label before each text, and TextFooler's log."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from attacks.errors import InputError
from attacks.formats.readers.layouts import HEADER_SEARCH_ROWS, SEVERAL_VALUES, Layout, Problem, Records, numbered
from attacks.formats.readers.sources import Source

CLASS_WORD = r"(?i:pos(?:itive)?|neg(?:ative)?|neutral|subj(?:ective)?|obj(?:ective)?|spam|ham)"
_LABELLED = re.compile(
    r"__label__([^\s,]+)((?:[\s,]+__label__\S+)*)(?: ,|,)?\s*(.*)"  # fastText's label, any further ones, and the text
    rf"|([-+]?\d{{1,3}}|{CLASS_WORD}|[A-Z]+:[a-z]+) +([^\t]+)"  # a number, a word or TREC's label, and the text
)
_TEXTFOOLER = re.compile(r"(orig|adv) (sent|premise|hypothesis)(?: \((.+?)\))?:\s?(.*)")
_TEXTATTACK = re.compile(r"-{5,} Result \d+ -{5,}")


def layouts(source: Source) -> Iterator[Layout]:
    top = [line.strip()[:1000] for _, line in islice(source.lines(), 10 * HEADER_SEARCH_ROWS)]
    if "," not in "".join(top[:1]) and any(map(_TEXTATTACK.fullmatch, top)):
        raise InputError("This is TextAttack’s text log. Run it with --log-to-csv, and import that file.", "file")
    if not top or source.options.header_row:
        return
    labels = [match[1] or match[4] for match in map(_LABELLED.fullmatch, top) if match]
    counts_lines = len(set(labels)) == len(labels) > 5 and top[0][0].isdigit()
    if _TEXTFOOLER.match(top[0]):
        headers = ["original", "adversarial", "label", "class_before", "class_after"]
        yield Layout(headers, partial(_textfooler, source))
    elif _LABELLED.fullmatch(top[0]) and len(labels) >= 0.75 * len(top) and not counts_lines:
        yield Layout(numbered(2), partial(_labelled, source), header_row=0, roles={"label": 0, "text": 1})


def _labelled(source: Source) -> Records:
    for number, line in source.lines():
        if match := _LABELLED.fullmatch(line.rstrip("\r\n")):
            yield number, [SEVERAL_VALUES if match[2] else match[1] or match[4], match[3] or match[5] or ""]
        else:
            yield Problem(number, "The line is not a label, a space and a text.")


def _textfooler(source: Source) -> Records:
    """Each original has its true class and each variant its predicted one. A skipped text has an empty variant."""
    premise, original = "", None
    for number, line in source.lines():
        match = _TEXTFOOLER.fullmatch(line.rstrip("\r\n"))
        if match and match[2] == "premise":
            premise = f"Premise: {match[4]}\nHypothesis: "
        elif match and match[1] == "orig" and not original:
            original = number, premise + match[4], match[3] or ""
        elif match and match[1] == "adv" and original:
            (start, text, label), variant, after = original, match[4].strip() and premise + match[4], match[3] or ""
            yield start, [text, variant, label, label if variant else after, after]
            premise, original = "", None
        else:
            raise InputError(f"Line {number} breaks the log’s order of an “orig” line and then an “adv” line.", "file")
    if original or premise:
        raise InputError("The last original has no “adv” line. Is the file cut short?", "file")
