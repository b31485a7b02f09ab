"""How the figures were computed. It describes only those that the report holds."""

from collections.abc import Iterator
from importlib.metadata import version

from annotation.analysis.schema import Report, measure_with, measured
from annotation.questions.measures import QuestionRole, uncapitalised
from annotation.reports.captions import correction, description, listed
from attacks.formats.figures import POINTS


def analysis(report: Report) -> Iterator[str]:
    tasks = [(uncapitalised(measure.title), result) for measure, result in measured(report)]
    if described := description(report):
        yield described
    compared = [(title, result) for title, result in tasks if any(c["answers"] for c in result["comparisons"])]
    if alike := [title for title, result in compared if not result["pooled"]]:
        each = "Each" if len(alike) == len(compared) else f"For {listed(alike)}, each"
        yield f"{each} pair of methods was compared on sources that both flipped."
    yield from _validity(report)
    if any(figures["low"] is not None for _, result in tasks for figures in result["methods"].values()):
        yield "The 95% intervals for raters’ answers come from a jackknife over both raters and sources."
    if corrected := correction(report):
        yield corrected
    if alphas := [f"{POINTS.show(r['alpha'])} ({title})" for title, r in tasks if r["alpha"] is not None]:
        yield f"Krippendorff’s alpha was {listed(alphas)}."
    yield f"The figures were computed with advstudy {version('advstudy')}."


def _validity(report: Report) -> Iterator[str]:
    meaning = measure_with(report, QuestionRole.MEANING)
    found = {method: v for method, v in report["validated"].items() if v["validity"]["mean"] is not None}
    if not (meaning and found):
        return
    similar = f"A method’s validity is the share of its {uncapitalised(meaning.title)} ratings at {meaning.top}"
    if baseline := next(iter(found.values()))["originals_kept"]:
        kept = listed(f"{v['label_kept']:.1%} ({method})" for method, v in found.items())
        yield (
            f"{similar}, times a label factor: the share of right labels for its variants, divided by the "
            f"{baseline:.1%} for originals, and at most 1."
        )
        if weighted := [method for method, v in found.items() if v["on_similar"]]:
            whose = "" if len(weighted) == len(found) else f" for {listed(weighted)}"
            yield (
                f"Each label{whose} is also weighted by the share of its variant’s ratings at {meaning.top}, so "
                "labels of unrated variants do not count."
            )
        yield f"The share of right labels was thus {kept}."
    else:
        yield f"{similar}."
    if rated := [method for method, v in found.items() if v["validated_rate"]["mean"] is not None]:
        whose = "" if len(rated) == len(report["validated"]) else f" of {listed(rated)}"
        yield f"The validated success rate{whose} is the success rate times validity, and its interval allows for both."
