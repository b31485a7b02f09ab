"""What counts as a word, what counts as markup, and when two texts are the same source."""

import hashlib
import html
import re
import string
import unicodedata

# Only real tag names, so that "a <b and c> d" or "<3" stays text.
_TAGS = "a|b|br|blockquote|center|code|div|em|font|h[1-6]|hr|i|img|li|ol|p|pre|small|span|strong|sub|sup|u|ul"
_TAG = rf"<(?i:/?(?:{_TAGS})(?:\s+[\w-]+\s*=[^<>]{{0,500}})?\s*/?>)"
_ESCAPED_TAG = rf"&lt;(?i:/?(?:{_TAGS})(?:\s+[\w-]+\s*=[^<>]{{0,500}}?)?\s*/?)&gt;"  # as scraped corpora have it
_ENTITY = r"&(?i:[a-z]{2,8}|#\d{1,6}|#x[0-9a-f]{1,5});"
# AG News has entities with a space for their ampersand, as in "doesn #39;t". Only those that mean nothing else count.
_BARE_NAME = r"#39|#36(?=; ?\d)|#038|#14[5-8]|#151|#82[12]\d|quot|hellip|(?<=  )amp|amp(?=;[A-Z])"
# An accent may be a character of its own, and an apostrophe between letters joins them.
_WORD = r"[^\W_]+(?:[\u0300-\u036f]+[^\W_]*|['’][^\W_]+)*"

_BREAKS = re.compile(r"<(?i:br|hr|/?p|/?div|/?li)\s*/?>\s*(?:<(?i:br|hr|/?p|/?div|/?li)\s*/?>\s*)*")
_TAG_PATTERN = re.compile(_TAG)
_ENTITY_PATTERN = re.compile(_ENTITY)
_ESCAPED_MARKUP = re.compile(f"{_ESCAPED_TAG}|{_ENTITY}")
_BARE_ENTITY = re.compile(rf"(?: |(?<![&;])(?:(?=#)|\b))({_BARE_NAME});")
_BARE_ENTITY_END = re.compile(r";(?:(?<=\d;)|(?<=quot;)|(?<=amp;)|(?<=hellip;))")  # far quicker to look for
_WORD_PATTERN = re.compile(_WORD)
_MARKUP_OR_WORD = re.compile(rf"{_TAG}|{_ESCAPED_TAG}|{_ENTITY}|({_WORD})")
_WIDE_SYMBOLS = re.compile(r"[^\x00-\x7f\w]+")
FIELD_NAME = r"[^\W\d_][\w-]{0,30}"
_FIELD = re.compile(rf"({FIELD_NAME}) ?: (.*)")

_ALPHANUMERIC = (string.ascii_letters + string.digits).encode()
_ASCII_SYMBOLS = bytes(code for code in range(128) if code not in _ALPHANUMERIC)
_SHAPES = bytes(ord("a") if code in _ALPHANUMERIC else code if code == ord("'") else ord(" ") for code in range(256))


def word_spans(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in _MARKUP_OR_WORD.finditer(_blank_bare_entities(text)) if match.lastindex]


def markup_spans(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in _MARKUP_OR_WORD.finditer(text) if not match.lastindex]


def fold(word: str) -> str:
    """The form under which a word is looked up."""
    return word.lower() if word.isascii() else unicodedata.normalize("NFC", word).lower().replace("’", "'")


def split_words(text: str) -> list[str]:
    """The folded word of each of `word_spans`."""
    return [fold(word) for word in _WORD_PATTERN.findall(_without_markup(text))]


def is_word(text: str) -> bool:
    return _WORD_PATTERN.fullmatch(text) is not None


def count_words(text: str) -> int:
    text = _without_markup(text)
    if not text.isascii():
        return len(_WORD_PATTERN.findall(text))
    # Counting the three ways in which a word can begin is many times faster than matching each word.
    shape = b" " + text.encode().translate(_SHAPES)
    return shape.count(b" a") + shape.count(b" 'a") + shape.count(b"''a")


def readable(text: str) -> str:
    """The text as a person should see it: line breaks for `<br />`, no tags, no entities."""
    return _without_html(_BARE_ENTITY.sub(r"&\1;", text) if _BARE_ENTITY_END.search(text) else text)


def named_fields(text: str) -> list[tuple[str, str]]:
    """The parts of a sentence pair, which is stored as `Name: text` lines. Any other text has none."""
    lines = text.split("\n")
    fields = [(match[1], match[2]) for line in lines if (match := _FIELD.fullmatch(line))]
    return fields if len(fields) == len(lines) > 1 else []


def digest(text: str) -> int:
    """A signed 64-bit key that ignores case, spacing, punctuation and markup, all of which other tools change.

    Data sets and victims store it, so a string's digest must never change.
    """
    plain = unicodedata.normalize("NFC", _without_html(text)).casefold()
    narrowed = plain if plain.isascii() else _WIDE_SYMBOLS.sub("", plain)
    letters = narrowed.encode().translate(None, _ASCII_SYMBOLS) or plain.encode(errors="replace")
    return int.from_bytes(hashlib.blake2b(letters, digest_size=8).digest(), signed=True)


def _without_html(text: str) -> str:
    # Entities go first, because scraped corpora such as AG News hold their markup as "&lt;b&gt;".
    text = _ENTITY_PATTERN.sub(lambda entity: html.unescape(entity[0]), text)
    return _TAG_PATTERN.sub("", _BREAKS.sub("\n", text)).strip()


def _without_markup(text: str) -> str:
    return _ESCAPED_MARKUP.sub(" ", _TAG_PATTERN.sub(" ", _blank_bare_entities(text)))


def _blank_bare_entities(text: str) -> str:
    """Every other character keeps its place."""
    return _BARE_ENTITY.sub(lambda entity: " " * len(entity[0]), text) if _BARE_ENTITY_END.search(text) else text
