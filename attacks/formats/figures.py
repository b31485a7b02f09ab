"""Estimates with their intervals, and how their numbers are written."""

from collections.abc import Iterable
from typing import NamedTuple, TypedDict

from attacks.engine.metrics.intervals import wilson

NOT_ENOUGH = "not enough data"


class Interval(TypedDict):
    """An estimate with its 95% interval."""

    mean: float | None
    low: float | None
    high: float | None


class Share(Interval):
    """`count` out of `of`, with Wilson's 95% interval."""

    count: int
    of: int


UNKNOWN = Interval(mean=None, low=None, high=None)


class Unit(NamedTuple):
    name: str  # of a difference
    is_share: bool
    decimals: int = 2  # unless it is a share

    def show(self, value: float | None) -> str:
        if value is None:
            return NOT_ENOUGH
        return f"{value:.1%}" if self.is_share else f"{value:z.{self.decimals}f}".replace("-", "−")

    def show_gap(self, value: float | None, sign: str = "+") -> str:
        if value is None:
            return NOT_ENOUGH
        return (f"{100 * value:{sign}z.1f}" if self.is_share else f"{value:{sign}z.2f}").replace("-", "−")

    def show_range(self, interval: Interval) -> str:
        if interval["low"] is None:
            return NOT_ENOUGH
        return f"{self.show(interval['low'])} to {self.show(interval['high'])}"

    def show_interval(self, interval: Interval) -> str:
        mean = self.show(interval["mean"])
        return mean if interval["low"] is None else f"{mean} ({self.show_range(interval)})"


PERCENT = Unit("percentage points", is_share=True)
POINTS = Unit("points", is_share=False)


def score_unit(scores: Iterable[float | None]) -> Unit:
    """With a third decimal for the many metrics that crowd just below 1."""
    return Unit("points", is_share=False, decimals=3 if all(abs(score or 0) < 2 for score in scores) else 1)


def share_of(count: int, of: int) -> Share:
    low, high = wilson(count / of, of) if of else (None, None)
    return Share(count=count, of=of, mean=count / of if of else None, low=low, high=high)


def numbers_of(interval: Interval) -> tuple[float | None, float | None, float | None]:
    return interval["mean"], interval["low"], interval["high"]


def show_share(share: Share | None) -> str:
    return f"{PERCENT.show_interval(share)}, {share['count']:,} of {share['of']:,}" if share else "–"
