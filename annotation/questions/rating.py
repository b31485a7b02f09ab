from collections.abc import Sequence
from random import Random

from annotation.questions.base import Draw, QuestionSpec, Reply, Shown, Shows, one_number_in
from annotation.questions.measures import MOST_POINTS, Measure, QuestionRole, Ranking
from annotation.stats.scales import Scale
from attacks.errors import InputError


class Rating(QuestionSpec):
    kind = "rating"
    description = f"A rating on 2 to {MOST_POINTS} points. The options label them, and any may be blank."
    option_counts = range(2, MOST_POINTS + 1)
    roles = (QuestionRole.MEANING,)

    @property
    def points(self) -> range:
        return range(1, len(self.options) + 1)

    @property
    def choices(self) -> list[str]:
        return list(map(str, self.points))

    @property
    def agreeing_choices(self) -> list[int]:
        return [self.points.index(point) + 1 for point in Scale(self.points[0], self.points[-1]).agreeing_points]

    def check(self) -> None:
        super().check()
        if self.role is QuestionRole.MEANING and self.shows is not Shows.BOTH:
            raise InputError("A question about meaning must show both texts.", "shows")

    def read(self, given: Sequence[str], shown: Shown) -> Reply | None:
        point = one_number_in(given, self.points)
        return None if point is None else Reply(self.points.index(point) + 1, point)

    def simulate(self, draw: Draw, shown: Shown, random: Random) -> list[str]:
        return [self.choices[draw(len(self.points) - 1)]]

    def in_words(self, reply: Reply) -> str:
        return self.groups[reply.choice - 1]

    @property
    def groups(self) -> list[str]:
        return [f"{point}: {label}" if label else str(point) for point, label in enumerate(self.options, 1)]

    @property
    def instructable(self) -> dict[int, str]:
        # Not a high point, which is what someone who does not read gives to two texts that look alike.
        return {point: self.name_choice(point) for point in self.points[: len(self.points) // 2]}

    @property
    def span(self) -> str:
        ends = zip((self.points[0], self.points[-1]), (self.options[0], self.options[-1]), strict=True)
        return "from " + " to ".join(f"{point} (“{label}”)" if label else str(point) for point, label in ends)

    def describe_asking(self) -> str:
        return f"answer “{self.wording}” {self.span}"

    def describe_measures(self) -> list[Measure]:
        seen = "an original beside its changed version" if self.shows is Shows.BOTH else "one text, changed or not,"
        return [
            self.measure(
                explanation=f"Volunteers read {seen} and answered {self.span}.",
                higher="was rated higher",
                tally=f"mean rating for {self.name}",
                low=self.points[0],
                high=self.points[-1],
                level="ordinal" if len(self.points) <= MOST_POINTS else "interval",
            )
        ]

    def describe_rankings(self) -> list[Ranking]:
        return [
            Ranking(self.code + 10, f"{self.key}-{end}", f"{self.name}: {end}", f"Rated {end}.", end == "highest")
            for end in ("highest", "lowest")
        ]
