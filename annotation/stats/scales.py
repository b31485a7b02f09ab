"""The range of an answer's values. Models need it, so it keeps clear of numpy, which would slow every start."""

import math
from typing import Literal, NamedTuple

Level = Literal["nominal", "ordinal", "interval"]


class Scale(NamedTuple):
    low: float
    high: float

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def agreeing(self) -> float:
        """The lowest rating that counts as "means the same": 4 of 1-5, and the top quarter of any other scale."""
        return self.low + 0.75 * self.width

    @property
    def agreeing_points(self) -> list[int]:
        return list(range(math.ceil(self.agreeing), int(self.high) + 1))


SHARE = Scale(0, 1)
FIVE_POINTS = Scale(1, 5)
