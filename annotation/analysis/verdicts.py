"""Puts what the analysis found into English: its verdicts and its warnings."""

from collections.abc import Mapping

from annotation.analysis.schema import AttackCounts, Findings, measured
from annotation.questions.measures import Measure, uncapitalised
from annotation.stats.estimates import Estimate
from annotation.stats.planner import LEAST_SHARED_SOURCES
from annotation.terms import ORIGINAL
from attacks.formats.cautions import victim_warnings


def verdict(measure: Measure, a: str, b: str, gap: Estimate, *, clear: bool) -> str:
    """Says no more of `a` less `b` than the interval allows, and names no winner while the p-value is withheld."""
    unit = measure.unit
    if gap.value is None or gap.low is None or gap.high is None:
        return "Not enough data to compare them."
    if gap.p is None:
        ends = f"{unit.show_gap(gap.low)} to {unit.show_gap(gap.high)}"
        return f"No verdict until the study closes; so far the data allow {ends} {unit.name}."
    least, most = (unit.show_gap(end, sign="") for end in sorted([abs(gap.low), abs(gap.high)]))
    if clear:
        higher, lower = ("the " + name if name == ORIGINAL else name for name in ((a, b) if gap.value > 0 else (b, a)))
        return f"{higher} {measure.higher} than {lower}, by {least} to {most} {unit.name}."
    corrected = "" if gap.low <= 0 <= gap.high else " once the number of comparisons is allowed for"
    return f"No clear difference{corrected}; the data allow up to {most} {unit.name}."


def warnings_about(findings: Findings, attacks: Mapping[str, AttackCounts]) -> list[str]:
    warnings = victim_warnings(attack["victim"] for attack in attacks.values())
    if unlike := [uncapitalised(measure.title) for measure, result in measured(findings) if result["pooled"]]:
        warnings.append(
            f"Fewer than {LEAST_SHARED_SOURCES} sources have answers for every method ({', '.join(unlike)}), so all "
            "answers are used there and the methods are compared on partly different texts."
        )
    for name in dict.fromkeys(name for _, result in measured(findings) for name in result["apart"]):
        warnings.append(
            f"“{name}” has too few successes to share sources with the other methods, so it is described on all its "
            "texts and compared with them on partly different ones."
        )
    return warnings
