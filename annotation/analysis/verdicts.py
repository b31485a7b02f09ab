"""Puts what the analysis found into English: its verdicts and its warnings."""

from collections import defaultdict
from collections.abc import Mapping

from annotation.analysis.schema import AttackCounts, Findings, measured
from annotation.questions.measures import Measure, uncapitalised
from annotation.stats.estimates import Estimate
from annotation.stats.planner import LEAST_SHARED_SOURCES
from annotation.terms import ORIGINAL
from attacks.formats.cautions import victim_warnings

_PAIRS_NAMED = 4


def verdict(measure: Measure, a: str, b: str, gap: Estimate, *, clear: bool) -> str:
    """Says no more of `a` less `b` than the interval allows, and names no winner while the p-value is withheld."""
    unit = measure.unit
    if gap.value is None or gap.low is None or gap.high is None:
        return "Not enough data to compare them."
    if gap.p is None:
        ends = f"{unit.show_gap(gap.low)} to {unit.show_gap(gap.high)}"
        return f"No verdict until the study closes; so far the difference could be anywhere from {ends} {unit.name}."
    least, most = (unit.show_gap(end, sign="") for end in sorted([abs(gap.low), abs(gap.high)]))
    if clear:
        higher, lower = ("the " + name if name == ORIGINAL else name for name in ((a, b) if gap.value > 0 else (b, a)))
        return f"{higher} {measure.higher} than {lower}, by {least} to {most} {unit.name}."
    corrected = "" if gap.low <= 0 <= gap.high else " once the number of comparisons is allowed for"
    return f"No clear difference{corrected}; a gap of up to {most} {unit.name} cannot be ruled out."


def warnings_about(findings: Findings, attacks: Mapping[str, AttackCounts]) -> list[str]:
    warnings = victim_warnings(attack["victim"] for attack in attacks.values())
    unlike = defaultdict(list)
    for measure, result in measured(findings):
        if pairs := [f"{c['a']} and {c['b']}" for c in result["comparisons"] if not c["shared"] and c["answers"]]:
            named = len(pairs) < len(result["comparisons"])
            which = "; ".join(pairs) if len(pairs) <= _PAIRS_NAMED else f"{len(pairs)} pairs"
            unlike[f"These methods ({which})" if named else "The methods"].append(uncapitalised(measure.title))
    return warnings + [
        f"{methods} share fewer than {LEAST_SHARED_SOURCES} judged sources for {', '.join(titles)}, so there they are "
        "compared on all their texts, which partly differ."
        for methods, titles in unlike.items()
    ]
