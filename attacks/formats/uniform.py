"""One form for all the texts of a study, so that a tool's lower-casing or re-spacing cannot give its variants away."""

import re
from collections.abc import Mapping
from itertools import compress
from typing import Any, NamedTuple

from attacks.engine.text.edits import Edit, find_edits
from attacks.engine.text.words import named_fields, readable

# Named here, not as "all but letters", so that look-alike letters, combining marks and invisible characters stay put.
_PUNCTUATION = r"!-/:-@\[-`{-~¡-¬®-±´¶-¸»¿‐-‧‰-⁞€"
_SPACE = r" \t\n\r\f\v\x85"
_TOKEN = re.compile(rf"[{_PUNCTUATION}]|[^{_PUNCTUATION}{_SPACE}]+")
# Other tools take the "br" of IMDB's tags for a word, and attack it.
_ATTACKED_BREAK = re.compile(r"<[^<>/=\n]{0,24} / ?>")
_SPACED_TAG = re.compile(r"< *(/?) *(br|hr|p|i|b|u|em|strong|li|ul|div|span) *(/?) *>", re.IGNORECASE)
_SPACED_ENTITY = re.compile(r"& *(#?) *(amp|quot|apos|lt|gt|nbsp|\d{2,5}) *;")
_SPACED_BARE_ENTITY = re.compile(r"(?:(#) ?(39|36|14[5-8]|151)|\b(quot)) ;")
_TREEBANK_QUOTE = re.compile(r"` ?`|' ?'")
_TREEBANK_SPLIT = re.compile(r"(?<=\w) (?=n ['’] t\b)|(?<=\bcan) (?=not\b)|(?<=\b[gw][oa]n) (?=na\b)", re.IGNORECASE)
_CLITIC = re.compile(r"(?<=\w) (['’]) (?=(?:s|t|d|m|ll|re|ve)\b)", re.IGNORECASE)
_INSIDE_NUMBER = re.compile(r"(?<=\d) (\.|,(?= \d{3}\b)|:(?= \d{2}\b)) (?=\d)")
_CLOSE_UP = re.compile(r" (?=[.,;:!?%)\]”…])|(?<=[(\[“$£€]) |(?<=-) (?=-)")


class TextForm(NamedTuple):
    """What a tool did to all its texts, and so what a study must do to everyone's."""

    lowercased: bool = False
    respaced: bool = False

    @classmethod
    def of(cls, record: Mapping[str, Any]) -> "TextForm":
        """From JSON that has its keys among others."""
        return cls(*(record.get(part, False) for part in cls._fields))

    def __or__(self, other: "TextForm") -> "TextForm":
        return TextForm(self.lowercased or other.lowercased, self.respaced or other.respaced)

    @property
    def changes(self) -> list[str]:
        """As in "The tool lower-cased and re-spaced them"."""
        return list(compress(["lower-cased", "re-spaced"], self))

    @property
    def looks(self) -> list[str]:
        """As in "They are shown in lower case"."""
        return list(compress(["in lower case", "with standard spacing"], self))

    def apply(self, text: str) -> str:
        """The text as people read it (see `readable`), in this form."""
        text = _ATTACKED_BREAK.sub("<br />", text)
        if self.respaced:
            text = _SPACED_ENTITY.sub(r"&\1\2;", _SPACED_TAG.sub(r"<\1\2\3>", text))
            text = readable(_SPACED_BARE_ENTITY.sub(r"\1\2\3;", text))
            fields = named_fields(text)
            text = "\n".join(f"{name}: {_respace(value)}" for name, value in fields) if fields else _respace(text)
        else:
            text = readable(text)
        return text.lower() if self.lowercased else text

    def compare(self, original: str, variant: str) -> tuple[str, list[Edit]]:
        """The original in this form, and the edits that are left when the variant is too."""
        shown = self.apply(original)
        return shown, find_edits(shown, self.apply(variant))


def _respace(text: str) -> str:
    """Every space is derived from the words and marks alone, so none of the text's own spacing is left."""
    text = " ".join(_TOKEN.findall(text))
    text = _TREEBANK_SPLIT.sub("", _TREEBANK_QUOTE.sub('"', text))
    return _CLOSE_UP.sub("", _INSIDE_NUMBER.sub(r"\1", _CLITIC.sub(r"\1", text)))
