"""Words that must stay as they are."""

import html
import re
from bisect import bisect_right
from collections.abc import Sequence

from attacks.engine.constraints.base import PositionConstraint, SwapConstraint
from attacks.engine.text.english import STOP_WORDS, is_negation
from attacks.engine.text.spans import SplitText

_NUMBER_WORD = re.compile(
    r"zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(thir|four|fif|six|seven|eigh|nine)teen"
    r"|(twen|thir|for|fif|six|seven|eigh|nine)ty|(dozen|hundred|thousand|[mb]illion)s?|half|twice"
    r"|first|second|third|(four|fif|six|seven|eigh|nin|ten)th"
)
_UNSPACED = re.compile(r"[^\s<>]+")
_ADDRESS = re.compile(r"://|www\.|@\w|^#\w|\w\.(?:com|org|net|edu|gov|io|html?)\b", re.IGNORECASE)
_JOINERS = {"-", "‐", "‑", "_", "*"}


class ProtectStopWords(PositionConstraint):
    swaps_only = True

    def protects(self, text: SplitText, position: int) -> bool:
        return text.words[position] in STOP_WORDS


class ProtectNegations(PositionConstraint, SwapConstraint):
    def protects(self, text: SplitText, position: int) -> bool:
        return is_negation(text.words[position])

    def allows_swap(self, text: SplitText, position: int, word: str) -> bool:
        return not is_negation(word)


class ProtectNames(PositionConstraint):
    """A name is a word that is mostly used as one, or that has a capital which no sentence start explains."""

    def editable(self, text: SplitText, positions: Sequence[int]) -> list[int]:
        common = [at for at in positions if text.tags[at] != "NNP"]
        case_tells = 2 * sum(map(str.isupper, text.written)) <= len(text)
        return [at for at in common if not (case_tells and self._has_capital_of_a_name(text, at))]

    def _has_capital_of_a_name(self, text: SplitText, position: int) -> bool:
        word = text.written[position]
        if word.islower():
            return False
        if word.isupper() and text.tags[position].startswith(("JJ", "RB", "VB")):
            return False  # shouted, where a noun might be an acronym
        if not word.istitle() or not text.starts_sentence(position):
            return True
        follower = text.neighbours[position][1]
        return follower not in ("", "i") and text.written[position + 1][0].isupper()


class ProtectLiterals(PositionConstraint):
    """Numbers, web and mail addresses, and the parts of a word that hyphens or entities cut up."""

    def editable(self, text: SplitText, positions: Sequence[int]) -> list[int]:
        addresses = [found.span() for found in _UNSPACED.finditer(text.string) if _ADDRESS.search(found[0])]
        edges = [edge for span in addresses for edge in span]
        return [
            at
            for at in positions
            if text.words[at].isalpha()
            and not _NUMBER_WORD.fullmatch(text.words[at])
            and _JOINERS.isdisjoint(text.gaps[at : at + 2])
            and not _is_cut_by_entity(*text.gaps[at : at + 2])
            and bisect_right(edges, text.spans[at][0]) % 2 == 0
        ]


def _is_cut_by_entity(before: str, after: str) -> bool:
    """As in "clich&eacute;" and "won&#39;t"."""
    if "&" not in before + after:
        return False
    before, after = html.unescape(before), html.unescape(after)
    return before[-1:].isalpha() or after[:1].isalpha() or not {"'", "’"}.isdisjoint((before, after))
