"""Draws the paper's Figure 2 as SVG."""

from collections.abc import Mapping, Sequence

_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 520, 20, 320
_COLOURS = ("#0072b2", "#56b4e9", "#d55e00", "#e69f00")


def line_chart(ticks: Sequence[str], lines: Mapping[str, Sequence[tuple[float, float, float]]]) -> str:
    """Each line has a (rate, low, high) for each tick. Every second line is dashed."""
    xs = [round(_LEFT + (_RIGHT - _LEFT) * number / (len(ticks) - 1)) for number in range(len(ticks))]
    parts = ['<rect width="700" height="375" fill="white"/>']
    for share in (0, 0.25, 0.5, 0.75, 1):
        parts.append(f'<path d="M{_LEFT} {_y(share)}H{_RIGHT}" stroke="#ddd"/>')
        parts.append(_label(_LEFT - 8, _y(share) + 4, f"{share:.0%}", "end"))
    parts += [_label(x, _BOTTOM + 20, tick, "middle") for x, tick in zip(xs, ticks, strict=True)]
    parts.append(_label((_LEFT + _RIGHT) / 2, _BOTTOM + 44, "Smallest cosine between a word and its swap", "middle"))
    for number, ((name, points), colour) in enumerate(zip(lines.items(), _COLOURS, strict=True)):
        rates, lows, highs = (
            [f"{x},{_y(share)}" for x, share in zip(xs, shares, strict=True)] for shares in zip(*points, strict=True)
        )
        pen = f'fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{"6 4" if number % 2 else "none"}"'
        key = _TOP + 22 * number + 10
        parts.append(f'<polygon points="{" ".join(lows + highs[::-1])}" fill="{colour}" opacity="0.15"/>')
        parts.append(f'<path d="M{" ".join(rates)} M{_RIGHT + 16} {key}h28" {pen}/>')
        parts.append(_label(_RIGHT + 50, key + 4, name, "start"))
    opening = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 700 375" font-family="sans-serif" font-size="13">'
    return "\n".join([opening, "<title>Success rate by cosine threshold</title>", *parts, "</svg>\n"])


def _y(share: float) -> float:
    return round(_BOTTOM - share * (_BOTTOM - _TOP), 1)


def _label(x: float, y: float, text: str, anchor: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{text}</text>'
