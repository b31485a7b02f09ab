"""Edits of any length that leave the spacing, the capitals and "a" or "an" right."""

import re

from attacks.engine.text.edits import Edit
from attacks.engine.text.english import article_for
from attacks.engine.text.spans import SplitText
from attacks.engine.text.words import split_words

_AFTER_ARTICLE = re.compile(r"""\s+(?:["'“‘(*_]|<\w+>)*""")
_SPACE = re.compile(r"[^\S\n]+")


def insert(text: SplitText, position: int, phrase: str) -> Edit:
    """Puts `phrase` before a word."""
    word, start = text.written[position], text.spans[position][0]
    if _has_capital_of_a_sentence(text, position) and not text.keeps_its_capital(position):
        return replace(text, position, position + 1, f"{phrase} {word.lower()}")
    return _with_article(text, position, Edit(start, start, "", f"{_cased(text, position, phrase)} "))


def delete(text: SplitText, position: int) -> Edit:
    """Takes out a word with the space beside it, or with its comma if it opens a sentence."""
    before, after = text.gaps[position : position + 2]
    start, end = text.spans[position]
    opens = text.starts_sentence(position)
    if position + 1 < len(text) and _SPACE.fullmatch(after.removeprefix(",") if opens else after):
        follower = text.written[position + 1]
        if _has_capital_of_a_sentence(text, position) and follower.islower():
            return replace(text, position, position + 2, follower)
        return _with_article(text, position, text.edit(start, end + len(after), ""), follower)
    return text.edit(start - len(before) if _SPACE.fullmatch(before) else start, end, "")


def replace(text: SplitText, start: int, stop: int, phrase: str) -> Edit:
    """Puts `phrase` in the place of the words from `start` up to `stop`."""
    edit = text.edit(text.spans[start][0], text.spans[stop - 1][1], _cased(text, start, phrase))
    return _with_article(text, start, edit)


def follows_article(text: SplitText, position: int) -> bool:
    if position == 0 or text.words[position - 1] not in ("a", "an"):
        return False
    is_letter = text.written[position - 1] == "A" and text.gaps[position - 1].isspace()  # as in "plan A works"
    if is_letter and not text.starts_sentence(position - 1) and text.written[position].islower():
        return False
    return _AFTER_ARTICLE.fullmatch(text.gaps[position]) is not None


def _with_article(text: SplitText, position: int, edit: Edit, follower: str = "") -> Edit:
    """The edit, widened to take in an article before it that no longer suits."""
    words = split_words(f"{edit.new} {follower}")
    if not words or not follows_article(text, position) or article_for(words[0]) == text.words[position - 1]:
        return edit
    article = text.cased(position - 1, article_for(words[0]))
    return text.edit(text.spans[position - 1][0], edit.end, article + text.gaps[position] + edit.new)


def _cased(text: SplitText, position: int, phrase: str) -> str:
    if text.is_shouted(position):
        return phrase.upper()
    return phrase[:1].upper() + phrase[1:] if _has_capital_of_a_sentence(text, position) else phrase


def _has_capital_of_a_sentence(text: SplitText, position: int) -> bool:
    return text.written[position][0].isupper() and text.starts_sentence(position)
