from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


class Practice(NamedTuple):
    original: "StrOrPromise"
    variant: "StrOrPromise"
    accepted: list[int]
    explanation: "StrOrPromise"


class Shown(NamedTuple):
    """What the server knows about a page, and the volunteer does not."""

    variant_first: bool
    true_class: int | None  # numbered like the options


class Task:
    """One kind of question. A volunteer picks one of its options, which are numbered from 1."""

    name: str
    code: int  # how the database names it
    title: "StrOrPromise"
    short_title: str  # this and the summary are for the researcher
    summary: str
    question: "StrOrPromise"
    instructions: "StrOrPromise"
    practice: Sequence[Practice] = ()
    scale = (0, 1)  # of its values, up to 5: a yes or no, or a rating
    shows_both = False
    seconds_to_decide = 3.0
    seconds_per_word = 0.2

    @property
    def is_rating(self) -> bool:
        return self.scale != (0, 1)

    def options(self, scale: list[str], classes: list[str]) -> list[str]:
        raise NotImplementedError

    def score(self, choice: int, shown: Shown) -> int:
        """The value that is analysed."""
        raise NotImplementedError

    def originals_per_row(self, methods: int) -> int:
        """How many unchanged texts this task shows for one variant from each method."""
        return 0

    def seconds(self, words: float) -> float:
        return self.seconds_to_decide + self.seconds_per_word * words
