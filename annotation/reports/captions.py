"""What must be said beside a report's figures, wherever they go."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from annotation.analysis.model_agreement.schema import ModelAgreement
from annotation.analysis.schema import Report, TaskResult, all_comparisons, measured
from annotation.questions.measures import uncapitalised

SIMULATED = "Simulated answers, not from people"
_NEARLY_ALL = 0.995


class Caption(NamedTuple):
    lead: str
    notes: str  # which a printed page sets smaller

    @classmethod
    def of(cls, report: Report, lead: str, notes: list[str]) -> "Caption":
        return cls(" ".join([*marks(report), lead]), " ".join(filter(None, [*notes, *caveats(report)])))

    def __str__(self) -> str:
        return f"{self.lead} {self.notes}".strip()


def figures_caption(report: Report) -> Caption:
    counts = report["counts"]
    lead = (
        f"Human evaluation: {counted(counts['answers'], 'answer')} from {counted(counts['raters'], 'rater')} on "
        f"{counted(counts['sources'], 'source text')}. In brackets, 95% intervals that allow for repeated raters and "
        "sources."
    )
    sentences = [_sample_sizes(report), description(report)]
    if any(v["originals_kept"] for v in report["validated"].values()):
        sentences.append("Validity takes the labels relative to the accuracy on originals.")
    sentences += [
        f"For originals, {uncapitalised(measure.name)} is the false-alarm rate."
        for measure, _ in measured(report)
        if measure.has_false_alarms
    ]
    return Caption.of(report, lead, [*sentences, _about_metrics(report), *unvalidated(report)])


def _about_metrics(report: Report) -> str:
    models = "".join(f"; {each['name']} by {each['model']}" for each in report["metrics"] if each["model"])
    about = f"Automatic metrics are computed, not judged by people, and are means over the study’s variants{models}."
    return about if report["metrics"] else ""


def differences_caption(report: Report) -> Caption:
    lead, sentences = "Differences with 95% intervals, in points of the scale or percentage points.", []
    if any(comparison["shared"] for _, comparison in all_comparisons(report)):
        sentences.append(
            "Differences on shared sources use only texts that both methods flipped, so they need not equal the "
            "gap between the methods’ own figures."
        )
    return Caption.of(report, lead, [*sentences, correction(report)])


def reminder(report: Report) -> str:
    """What every part of a long table must say."""
    return " ".join([*marks(report), *([f"Only {limit}."] if (limit := length_limit(report)) else [])])


def _sample_sizes(report: Report) -> str:
    by_size = defaultdict(list)
    for measure, result in measured(report):
        by_size[result["answers"]].append(uncapitalised(measure.title))
    sizes = "; ".join(f"{size:,} for {listed(titles)}" for size, titles in by_size.items())
    return f"Answers behind each measure: {sizes}." if len(report["tasks"]) > 1 else ""


def description(report: Report) -> str:
    """What a method's own figures are about. A table from elsewhere does not say."""
    if not (report["attacks"] and report["counts"]["answers"]) or unrepresented(report):
        return ""
    weighted = any(0 < attack["shared"] < attack["successful"] for attack in report["attacks"].values())
    weights = ": those on sources that the methods share, and its others, are weighted by their numbers"
    return f"A method’s figures stand for all its successes{weights if weighted else ''}."


def correction(report: Report) -> str:
    """Names only the families that had more than one test."""
    tasks = report["tasks"].values()
    headline = [comparison["p"] for comparison in report["validated_comparisons"]]
    families = {
        "the pairs of methods": [headline, *([c["p"] for c in task["comparisons"]] for task in tasks)],
        "the tests against originals": [[c["p"] for c in task["against_originals"]] for task in tasks],
        "the tests against chance": [[m["p_chance"] for m in task["methods"].values()] for task in tasks],
    }
    over = [name for name, each in families.items() if any(len(tests) - tests.count(None) > 1 for tests in each)]
    return f"For each measure, p-values are Holm-corrected over {' and, separately, over '.join(over)}." if over else ""


def cautions(report: Report) -> list[str]:
    return [*marks(report), *unvalidated(report), *caveats(report)]


def marks(report: Report | ModelAgreement) -> list[str]:
    """The cautions to read before the figures."""
    applies = {f"{SIMULATED}.": report["simulated"], "Provisional: the study is not closed.": report["provisional"]}
    return [mark for mark in applies if applies[mark]]


def caveats(report: Report) -> list[str]:
    return [*left_out(report), *report["warnings"], *unrepresented(report)]


def unvalidated(report: Report) -> list[str]:
    """Why a validated rate is missing, which more answers may not mend."""
    methods = defaultdict(list)
    for method, figures in report["validated"].items():
        if (cause := figures["missing_because"]) and report["counts"]["answers"]:
            methods[cause].append(method)
    return [f"There is no validated rate for {listed(names)}: {cause}." for cause, names in methods.items()]


def length_limit(report: Report) -> str:
    return _texts_within(report["max_words"])


def _texts_within(max_words: int | None) -> str:
    return f"texts of up to {max_words:,} words" if max_words else ""


def left_out(report: Report) -> list[str]:
    lost = {
        method: f"{attack['too_long']:,} of {attack['too_long'] + (attack['attempted'] or attack['successful']):,}"
        for method, attack in report["attacks"].items()
        if attack["too_long"]
    }
    alike = len(lost) == len(report["attacks"]) and len(set(lost.values())) == 1
    counts = [count if alike else f"{count} ({method})" for method, count in lost.items()]
    which = f", which leaves out {listed(counts)} attacked texts" if lost else ""
    return [f"Every figure covers only {limit}{which}."] if (limit := length_limit(report)) else []


def chart_footnote(max_words: int | None, *, simulated: bool) -> str:
    return "\n".join(filter(None, [SIMULATED if simulated else "", _texts_within(max_words).capitalize()]))


def unrepresented(report: Report) -> list[str]:
    """A caution for the measures in which one of a method's two strata has no answers."""
    titles = defaultdict(list)
    for measure, result in measured(report):
        if shares := partly_represented(result):
            titles[shares].append(uncapitalised(measure.title))
    return [
        f"For {listed(measures)}, the judged examples stand for only part of the successes ({shares}). The figures "
        "take the rest to be alike, which may flatter a method."
        for shares, measures in titles.items()
    ]


def partly_represented(result: TaskResult) -> str:
    shares = {name: figures["represented"] for name, figures in result["methods"].items()}
    return ", ".join(f"{name} {share:.0%}" for name, share in shares.items() if 0 < share < _NEARLY_ALL)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[str]) -> str:
    *others, last = dict.fromkeys(names)
    return f"{', '.join(others)} and {last}" if others else last
