"""Notices that a tool lower-cased or re-spaced the texts it was given."""

import re
from dataclasses import dataclass

from attacks.engine.text.edits import Edit, find_edits
from attacks.formats.uniform import TextForm

# An attack may do either by chance, now and then. A table may also mix the output of several tools.
TELLING_SHARE = 0.05
# The first pairs are all examined and then ever fewer, since comparing texts is slow.
PAIRS_BEFORE_THINNING = 300
_WORD = re.compile(r"\w+")


@dataclass
class Reformatting:
    offered: int = 0
    examined: int = 0
    cased: int = 0
    lowercased_pairs: int = 0
    respaced_pairs: int = 0

    def examine(self, text: str, version: str) -> None:
        self.offered += 1
        if self.offered % (self.offered // PAIRS_BEFORE_THINNING + 1):
            return
        self.examined += 1
        all_lower = [text == text.lower(), version == version.lower()]
        self.cased += not all(all_lower)
        if sum(all_lower) == 1:
            capitalised, lower = (version, text) if all_lower[0] else (text, version)
            words = set(_WORD.findall(lower))
            self.lowercased_pairs += any(word.lower() in words for word in set(_WORD.findall(capitalised)) - words)
        edits = find_edits(text.strip().lower(), version.strip().lower())
        self.respaced_pairs += any(map(_only_moves_spaces, edits))

    @property
    def form(self) -> TextForm:
        return TextForm(
            lowercased=self.lowercased_pairs > TELLING_SHARE * self.cased,
            respaced=self.respaced_pairs > TELLING_SHARE * self.examined,
        )


def _only_moves_spaces(edit: Edit) -> bool:
    """A space put inside a word is an attack, not formatting."""
    old, new = "".join(edit.old.split()), "".join(edit.new.split())
    return old == new and not old.isalnum()
