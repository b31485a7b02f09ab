"""The kinds of chart. Labels stand above their rows, not beside them, so that a phone has room for both."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from attacks.formats.charts.canvas import Canvas, series_colour
from attacks.formats.figures import NOT_ENOUGH, PERCENT, Interval, Unit

_LINE, _BESIDE_A_FIGURE = 36, 17  # characters that fit on a phone


class PlotRow(NamedTuple):
    label: str
    colour: str
    estimate: Interval
    behind: Interval | None = None  # a paler bar, for the figure that `estimate` is a part of


def intervals(
    canvas: Canvas, rows: Sequence[PlotRow], unit: Unit, scale: Sequence[float], mark: float | None = None
) -> None:
    """A dot for each estimate and a line for its interval, on the whole scale so as not to magnify a gap."""
    low, high = scale
    steps = 4 if unit.is_share else next((n for n in (4, 5, 6, 3, 7, 2, 1) if (high - low) % n == 0), 4)  # whole points

    def across(value: float) -> float:
        return (value - low) / (high - low)

    for label, colour, estimate, _ in rows:
        _heading(canvas, label, unit, estimate)
        y = canvas.y + 12
        canvas.line((0, y), (1, y), "grid", stroke_width=2)
        for tick in range(steps + 1):
            canvas.line((tick / steps, y - 4), (tick / steps, y + 4), "grid", stroke_width=2)
        if mark is not None:
            canvas.line(
                (across(mark), y - 9), (across(mark), y + 11), "baseline", stroke_width=1.5, stroke_dasharray="3 2"
            )
        if estimate["low"] is not None and estimate["high"] is not None:
            ends = (across(estimate["low"]), y), (across(estimate["high"]), y)
            canvas.line(*ends, colour, stroke_width=4, stroke_linecap="round")
        if estimate["mean"] is not None:
            canvas.dot(across(estimate["mean"]), y, 7, "paper")
            canvas.dot(across(estimate["mean"]), y, 5.5, colour)
        canvas.y += 26
    ticks = [low + (high - low) * tick / steps for tick in range(steps + 1)]
    canvas.axis([f"{tick:.0%}" if unit.is_share else f"{tick:g}" for tick in ticks])


def bars(canvas: Canvas, rows: Sequence[PlotRow]) -> None:
    """Each share is a bar, with whiskers for its interval."""
    for label, colour, estimate, behind in rows:
        raw = behind["mean"] if behind else None
        _heading(canvas, label, PERCENT, estimate)
        top = canvas.y + 4
        canvas.bar(0, 1, top, 22, "grid", rx=4, opacity=0.4)
        if raw is not None:
            canvas.bar(0, raw, top, 22, colour, rx=4, opacity=0.28)
        if estimate["mean"] is not None:
            canvas.bar(0, estimate["mean"], top, 22, colour, rx=4)
        if estimate["low"] is not None and estimate["high"] is not None:
            canvas.line((estimate["low"], top + 11), (estimate["high"], top + 11), "ink", stroke_width=1.5)
            for end in (estimate["low"], estimate["high"]):
                canvas.line((end, top + 6), (end, top + 16), "ink", stroke_width=1.5)
        canvas.y += 34
        if raw is not None:
            _raw_label(canvas, raw, estimate["high"] or estimate["mean"] or 0, top)
    canvas.axis([f"{tick / 4:.0%}" for tick in range(5)])


def _raw_label(canvas: Canvas, raw: float, taken: float, top: float) -> None:
    """At the end of the pale bar: after it, inside it or beneath it, wherever a phone has room."""
    words, room = f"{raw:.1%} raw", 0.28
    if max(raw, taken) < 1 - room:
        canvas.note(max(raw, taken), top + 15, words, dx=6)
    elif raw - taken > room:
        canvas.text(raw, top + 15, words, text_anchor="end", font_size=12, dx=-6)
    else:
        canvas.note(raw, top + 36, words, text_anchor="end")
        canvas.y += 12


def stacks(
    canvas: Canvas, rows: Sequence[tuple[str, Sequence[float], Interval]], points: Sequence[str], unit: Unit
) -> None:
    """Draws each row's shares of ratings as one bar, under a figure. On a long scale, neighbours share a colour."""
    shades = [round(4 * index / (len(points) - 1)) for index in range(len(points))]
    for label, counts, figure in rows:
        _heading(canvas, label, unit, figure)
        left = 0.0
        for shade in dict.fromkeys(shades):
            share = sum(n for n, its in zip(counts, shades, strict=True) if its == shade) / max(sum(counts), 1)
            canvas.bar(left, left + share, canvas.y + 2, 19, f"rating-{shade}")
            if share >= 0.1:
                ink = "on-dark" if shade in (0, 4) else "on-light"
                canvas.text(left + share / 2, canvas.y + 16, f"{share:.0%}", ink, text_anchor="middle", font_size=11)
            left += share
        canvas.y += 26
    canvas.note(0, canvas.y + 14, "Rating")
    for place, shade in enumerate(dict.fromkeys(shades)):
        alike = [point for point, its in zip(points, shades, strict=True) if its == shade]
        canvas.dot(0.2 + place * 0.16, canvas.y + 10, 5.5, f"rating-{shade}")
        canvas.note(0.2 + place * 0.16, canvas.y + 14, "-".join(dict.fromkeys([alike[0], alike[-1]])), dx=9)
    canvas.y += 20


def growth(canvas: Canvas, totals: Sequence[int], labels: Sequence[str], target: int) -> None:
    """A running total at evenly spaced times, under the line that it should reach."""
    top, height, most = canvas.y + 20, 120, max(target, *totals, 1)
    goal = top + height * (1 - target / most)
    canvas.line((0, top + height), (1, top + height), "grid", stroke_width=2)
    canvas.line((0, goal), (1, goal), "baseline", stroke_width=1.5, stroke_dasharray="3 2")
    canvas.note(0, goal - 6, f"{target:,} planned")
    points = [(step / (len(totals) - 1), top + height * (1 - total / most)) for step, total in enumerate(totals)]
    for start, end in pairwise(points):
        canvas.line(start, end, "series-0", stroke_width=2.5, stroke_linecap="round")
    canvas.dot(*points[-1], 4, "series-0")
    canvas.text(1, points[-1][1] - 8, f"{totals[-1]:,}", text_anchor="end", font_weight="bold")
    canvas.y = top + height + 2
    canvas.axis(labels)


def histograms(canvas: Canvas, rows: Sequence[tuple[str, str, Sequence[float]]], labels: Sequence[str]) -> None:
    """Shares in equal bins, on one scale, against the line that an even spread would follow."""
    height, most = 44, max((share for *_, shares in rows for share in shares), default=0) or math.inf
    for label, colour, shares in rows:
        canvas.text(0, canvas.y + 15, _shorten(label), font_weight="bold")
        floor = canvas.y + 22 + height
        for index, share in enumerate(shares):
            left, right, tall = (index + 0.04) / len(shares), (index + 0.96) / len(shares), height * share / most
            canvas.bar(left, right, floor - tall, tall, colour, rx=2)
        if any(shares):
            even = floor - height / len(shares) / most
            canvas.line((0, even), (1, even), "ink", stroke_dasharray="3 2")
        canvas.line((0, floor), (1, floor), "grid")
        canvas.y = floor + 4
    canvas.axis(labels)


def lines(canvas: Canvas, rows: Mapping[str, Sequence[tuple[float, float, float]]], labels: Sequence[str]) -> None:
    """Each row has a share, with the two ends of its interval, for each label. Every second line is dashed."""
    height, floor = 300, canvas.y + 320
    for tick in range(5):
        canvas.line((0, floor - height * tick / 4), (1, floor - height * tick / 4), "grid")
        canvas.note(0, floor - height * tick / 4 - 4, f"{tick / 4:.0%}")
    for index, (name, estimates) in enumerate(rows.items()):
        colour, dashes = series_colour(index), "6 4" if index % 2 else "none"
        shares, lows, highs = (
            [(step / (len(labels) - 1), floor - height * share) for step, share in enumerate(series)]
            for series in zip(*estimates, strict=True)
        )
        canvas.band(lows + highs[::-1], colour)
        key = floor - 16 * (len(rows) - index)
        for start, end in [*pairwise(shares), ((0.68, key), (0.74, key))]:
            canvas.line(start, end, colour, stroke_width=2, stroke_dasharray=dashes)
        canvas.text(0.75, key + 4, name)
    canvas.y = floor + 2
    canvas.axis(labels)


def _heading(canvas: Canvas, label: str, unit: Unit, estimate: Interval) -> None:
    canvas.text(0, canvas.y + 15, _shorten(label), font_weight="bold")
    if len(label) > _BESIDE_A_FIGURE:
        canvas.y += 16
    y = canvas.y + 15
    if estimate["mean"] is None:
        canvas.note(1, y, NOT_ENOUGH, text_anchor="end")
    else:
        figure = canvas.text(1, y, unit.show(estimate["mean"]), text_anchor="end", font_weight="bold")
        ends = "no interval yet" if estimate["low"] is None else unit.show_range(estimate).replace("% to", " to")
        canvas.continue_text(figure, f" ({ends})")
    canvas.y += 20


def _shorten(label: str) -> str:
    """Keeps both ends, since the names of runs often differ only in the last few characters."""
    return label if len(label) <= _LINE else f"{label[: _LINE - 13]}…{label[-12:]}"
