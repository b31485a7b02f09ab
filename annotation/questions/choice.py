import re
from collections.abc import Mapping, Sequence
from random import Random

from annotation.questions.base import Draw, QuestionSpec, Reply, Shown, Shows, one_number_in
from annotation.questions.base import gettext_noop as _
from annotation.questions.measures import Measure, QuestionRole
from attacks.errors import InputError

MOST_OPTIONS = 30
MODIFIED = 2  # the option that says so of a single text
SIDES = (_("Text A"), _("Text B"))
_SIDES_IN_ANY_LANGUAGE = re.compile(r"(Text|Texte|Texto) A\n\1 B")


class OptionList(QuestionSpec):
    """A kind that offers worded options, and reports the share of answers that pick each."""

    option_counts = range(2, MOST_OPTIONS + 1)

    def check(self) -> None:
        super().check()
        if not all(self.options):
            raise InputError("Word every option.", "options")

    @property
    def names_sides(self) -> bool:
        return self.shows is Shows.BOTH and bool(_SIDES_IN_ANY_LANGUAGE.fullmatch("\n".join(self.options[:2])))

    def unshuffled(self, number: int, shown: Shown) -> int:
        """Sides are random, so "Text A" and "Text B" are counted as 1 for the variant and 2 for the original."""
        return 3 - number if self.names_sides and number <= 2 and not shown.variant_first else number

    @property
    def groups(self) -> list[str]:
        return ["the variant", "the original", *self.options[2:]] if self.names_sides else list(self.options)

    def as_given(self, reply: Reply) -> str:
        return "" if self.names_sides and not reply.choice else super().as_given(reply)

    def shares_of(self, picked: Sequence[int | None]) -> dict[str, float]:
        return {measure.key: int(number in picked) for number, measure in enumerate(self.measures, 1)}

    def describe_measures(self) -> list[Measure]:
        return [
            self.measure(
                str(number) if number > 1 else "",
                title=f"{self.name}: {option}",
                name=f"{self.name}: {option}",
                explanation=f"The share of answers that picked “{option}”.",
                higher=f"got “{option}” more often",
                tally=f"picked “{option}”",
            )
            for number, option in enumerate(self.groups, 1)
        ]

    @property
    def listed(self) -> str:
        return ", ".join(f"“{option}”" for option in self.options)


class Choice(OptionList):
    """With a role, an answer is scored 1 or 0: as the right class, as "modified", or as the right side."""

    kind = "choice"
    description = f"One choice among 2 to {MOST_OPTIONS} options."
    roles = (QuestionRole.LABEL, QuestionRole.DETECTION)

    def check(self) -> None:
        if self.role is not QuestionRole.LABEL:
            super().check()
        elif self.options or self.shows is not Shows.ONE:
            raise InputError("A label question shows one text, and takes its options from the classes.", "role")
        if self.role is QuestionRole.DETECTION and (len(self.options) != 2 or self.shows is Shows.NONE):
            raise InputError(
                "A detection question has two options: “untouched” then “modified”, or one for each side.", "options"
            )

    def read(self, given: Sequence[str], shown: Shown) -> Reply | None:
        choice = one_number_in(given, range(1, len(self.options) + 1))
        return None if choice is None else Reply(choice, self._score(choice, shown))

    def _score(self, choice: int, shown: Shown) -> int:
        if self.role is QuestionRole.NONE:
            return self.unshuffled(choice, shown)
        if self.role is QuestionRole.LABEL:
            return int(choice == shown.true_class)
        return int((choice == 1) == shown.variant_first if self.shows is Shows.BOTH else choice == MODIFIED)

    def simulate(self, draw: Draw, shown: Shown, random: Random) -> list[str]:
        hit, choices = bool(draw(1)), range(1, len(self.options) + 1)
        fitting = [choice for choice in choices if (self._score(choice, shown) == 1) == hit]
        return [str(random.choice(fitting or choices))]  # a check's text has no true class

    @property
    def is_its_value(self) -> bool:
        return self.role is not QuestionRole.NONE

    def figures(self, reply: Reply) -> Mapping[str, float]:
        return super().figures(reply) if self.is_its_value else self.shares_of([reply.value])

    def in_words(self, reply: Reply) -> str:
        if self.role is QuestionRole.NONE:
            return self.groups[(reply.value or 0) - 1]
        verdict = "" if self._is_lineup else " (right)" if reply.value else " (wrong)"
        return self.options[reply.choice - 1] + verdict

    @property
    def instructable(self) -> dict[int, str]:
        return dict(enumerate(self.options, 1))

    @property
    def _is_lineup(self) -> bool:
        return self.role is QuestionRole.DETECTION and self.shows is Shows.ONE

    def originals_per_row(self, methods: int) -> int:
        return methods if self._is_lineup else super().originals_per_row(methods)

    def describe_asking(self) -> str:
        return f"answer “{self.wording}” with one of {self.listed}"

    def describe_measures(self) -> list[Measure]:
        if self.role is QuestionRole.NONE:
            # Of two options, the second's share only mirrors the first's.
            return super().describe_measures()[: 1 if len(self.options) == 2 else None]
        picked = "the true label" if self.role is QuestionRole.LABEL else "the variant"
        if self._is_lineup:
            picked = f"“{self.options[MODIFIED - 1]}”"
        return [
            self.measure(
                explanation=f"The share of answers that picked {picked}.",
                higher=f"had {picked} picked more often",
                tally=f"picked {picked}",
                chance=0.5 if self.shows is Shows.BOTH else None,
                has_false_alarms=self._is_lineup,
            )
        ]
