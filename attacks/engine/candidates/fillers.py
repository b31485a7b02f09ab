"""Words that add stress or a tone of voice and no fact, so that they can come and go without changing the sense."""

import re
from collections.abc import Iterator, Sequence

from attacks.engine.candidates.base import EditSource
from attacks.engine.text.edits import Edit
from attacks.engine.text.english import is_negation
from attacks.engine.text.rephrasing import delete, insert
from attacks.engine.text.spans import SplitText

_STRESS = ("actually", "really", "certainly", "definitely", "truly")
_OPENERS = ("honestly", "frankly", "actually", "indeed", "basically")
_DEGREE = {"very", "quite", "extremely", "totally", "absolutely", "completely", "utterly", "incredibly", "simply"}
_FILLERS = {*_STRESS, *_OPENERS, *_DEGREE, "literally", "obviously"}

_BE = {"is", "was", "are", "were", "am", "it's", "that's", "i'm", "he's", "she's", "they're"}
_ARTICLES = {"a", "an", "the"}
_SUBJECTS = {"i", "we", "he", "she", "they"}
_OPENING_WORDS = _SUBJECTS | {"it", "it's", "this", "the", "there", "i'm", "i've"}
_SAYING = {"think", "thought", "believe", "believed", "say", "said", "know", "knew", "hope", "feel", "felt"}
# A filler beside one of these is part of a phrase, as in "so very", "quite honestly" and "really and truly".
_BINDING = {"so", "too", "more", "most", "as", "how", "and", "or", "speaking", "put", "much", "enough"}
_NEGATION_REACH = 3  # words; "not very good" is not "not good"
_SENTENCE_END = re.compile(r"[.!?\n]")


class Insertions(EditSource):
    """A filler in one of three places: opening a statement, after "is" or its kin, or between "I" and its verb."""

    def edits(self, text: SplitText) -> Iterator[Edit]:
        for at in range(len(text)):
            if (phrases := self._phrases(text, at)) and _FILLERS.isdisjoint(text.words[max(0, at - 2) : at + 3]):
                yield from (insert(text, at, phrase) for phrase in phrases if _is_in_statement(text, at))

    def _phrases(self, text: SplitText, at: int) -> Sequence[str]:
        word, tag, before = text.words[at], text.tags[at], text.neighbours[at][0]
        if text.starts_sentence(at):
            follows_sentence = at > 0 and text.written[at].istitle() and text.gaps[at][-1:].isspace()
            return [f"{opener}," for opener in _OPENERS] if follows_sentence and word in _OPENING_WORDS else ()
        is_described = before in _BE and (tag == "JJ" or word in _ARTICLES)
        is_verb = before in _SUBJECTS and tag in ("VB", "VBZ", "VBD")
        return _STRESS if (is_described or is_verb) and not _is_negated(text, at) else ()


class Deletions(EditSource):
    """A filler that stands free, or the "that" of "I think that it works"."""

    def edits(self, text: SplitText) -> Iterator[Edit]:
        return (delete(text, at) for at in range(len(text) - 1) if self._is_spare(text, at))

    def _is_spare(self, text: SplitText, at: int) -> bool:
        word, (before, after) = text.words[at], text.neighbours[at]
        if word == "that":
            return before in _SAYING and after in _SUBJECTS | {"this", "the", "there"}
        if word not in _FILLERS or _is_negated(text, at) or before in _BINDING - {"and", "or"} or after in _BINDING:
            return False
        if word in _DEGREE:
            return bool(after) and text.tags[at + 1] in ("JJ", "RB") and before != "the"  # as in "the very same"
        return bool(after) or (text.starts_sentence(at) and text.gaps[at + 1] == ", ")


def _is_negated(text: SplitText, at: int) -> bool:
    return any(map(is_negation, text.words[max(0, at - _NEGATION_REACH) : at]))


def _is_in_statement(text: SplitText, at: int) -> bool:
    """In a question, "really" and its like express doubt."""
    end = _SENTENCE_END.search(text.string, text.spans[at][1])
    return end is None or end[0] != "?"
