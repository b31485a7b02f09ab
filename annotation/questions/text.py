from collections.abc import Sequence
from random import Random

from annotation.questions.base import Draw, QuestionSpec, Reply, Shown


class FreeText(QuestionSpec):
    """It has no value and no measure: its answers are listed as they were written."""

    kind = "text"
    longest = 2000
    description = f"Free text of up to {longest:,} characters, which may be left empty. It takes no options."
    seconds_to_decide = 15.0
    is_written = True

    def read(self, given: Sequence[str], shown: Shown) -> Reply | None:
        # A browser counts a line break as one character, and sends two. PostgreSQL cannot store a NUL.
        text = "".join(given).replace("\r\n", "\n").replace("\0", "").strip()
        return Reply(response=text) if len(text) <= self.longest else None

    def simulate(self, draw: Draw, shown: Shown, random: Random) -> list[str]:
        return ["A simulated answer." if draw(1) else ""]

    def in_words(self, reply: Reply) -> str:
        return reply.response

    def describe_asking(self) -> str:
        return f"answer “{self.wording}” in their own words, if they wished"
