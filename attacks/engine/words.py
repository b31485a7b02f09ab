"""What counts as a word, what counts as markup, and when two texts are the same source."""

import hashlib
import html
import re
import unicodedata

# Only real tag names, so that "a <b and c> d" or "<3" stays text.
_TAGS = "a|b|br|blockquote|center|code|div|em|font|h[1-6]|hr|i|img|li|ol|p|pre|small|span|strong|sub|sup|u|ul"
_TAG = rf"</?(?:{_TAGS})(?:\s+[\w-]+\s*=[^<>]{{0,500}})?\s*/?>"
_ENTITY = r"&(?:[a-z]{2,8}|#\d{1,6}|#x[0-9a-f]{1,5});"
_BREAKS = re.compile(r"(?:<(?:br|hr|/?p|/?div|/?li)\s*/?>\s*)+", re.IGNORECASE)
_TAG_PATTERN = re.compile(_TAG, re.IGNORECASE)
_ENTITY_PATTERN = re.compile(_ENTITY, re.IGNORECASE)
_MARKUP_OR_WORD = re.compile(rf"{_TAG}|{_ENTITY}|([^\W_]+(?:['’][^\W_]+)*)", re.IGNORECASE)
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def word_spans(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in _MARKUP_OR_WORD.finditer(text) if match.lastindex]


def count_words(text: str) -> int:
    return sum(map(bool, _MARKUP_OR_WORD.findall(text)))


def readable(text: str) -> str:
    """The text as a person should see it: line breaks for `<br />`, no tags, no entities."""
    text = _ENTITY_PATTERN.sub(lambda entity: html.unescape(entity[0]), text)
    return _TAG_PATTERN.sub("", _BREAKS.sub("\n", text)).strip()


def digest(text: str) -> int:
    """A signed 64-bit key that ignores case, spacing, punctuation and markup, all of which other tools change."""
    plain = unicodedata.normalize("NFC", readable(text)).casefold()
    letters = _NOT_ALPHANUMERIC.sub("", plain) or plain
    return int.from_bytes(hashlib.blake2b(letters.encode(), digest_size=8).digest(), signed=True)
