"""The attacks, and the texts that people judged."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import PurePath

from django.db.models import Count, Max, Min, QuerySet

from annotation.analysis.schema import Report
from annotation.models import Answer, Method, Study
from annotation.reports.captions import counted, left_out, listed
from attacks.engine.presets import SYNONYMS
from attacks.services.imports.examples import UNNAMED_VICTIM
from attacks.services.imports.originals import ORIGINALS_OF


def attacks(study: Study, report: Report) -> Iterator[str]:
    methods = list(study.methods.all())
    made = ", and by ".join(f"{names}{setting}" for setting, names in _grouped(methods, _setting).items())
    yield f"We evaluated adversarial examples made by {made}."
    for rules, names in _grouped(methods, _rules).items():
        yield f"We ran {names} with {rules}." if rules else f"The examples of {names} were imported."
    yield from left_out(report)
    if rates := [f"{m.successful:,} of {m.attempted:,} ({m.name})" for m in methods if m.attempted]:
        yield f"Of the distinct texts, less any that the victim got wrong to begin with, they flipped {listed(rates)}."
    if unknown := [method.name for method in methods if not method.attempted]:
        yield f"Only successes are on record for {listed(unknown)}."


def texts(study: Study, answers: QuerySet[Answer]) -> Iterator[str]:
    yield from _judged(study, list(study.methods.all()), answers)
    if forms := study.text_form.looks:
        yield f"Every text was shown {listed(forms)}, so that formatting could not give a variant away."


def _grouped(methods: list[Method], describe: Callable[[Method], str]) -> dict[str, str]:
    """Each description, with the names of the methods that it fits."""
    names = defaultdict(list)
    for method in methods:
        names[describe(method)].append(method.name)
    return {description: listed(alike) for description, alike in names.items()}


def _setting(method: Method) -> str:
    """Without the names that an import made up, which would mean nothing to a reader."""
    victim = "" if method.victim.startswith(UNNAMED_VICTIM) else f" against {method.victim}"
    return victim + ("" if method.dataset.startswith(ORIGINALS_OF) else f" on {method.dataset}")


def _rules(method: Method) -> str:
    if not (recipe := method.recipe):
        return ""
    search = [] if recipe["method"] in method.name else [f"the {recipe['method']} search"]
    lexicon = f"synonyms from the {PurePath(recipe['lexicon']).name} lexicon"
    limits = {
        "target": "the target class “{}”",
        "min_confidence": "a least confidence of {:g} in the new class",
        "query_budget": "at most {:,} queries a text",
        "deadline": "at most {:g} seconds a text",
    }
    return listed(
        [
            *search,
            f"the {recipe['preset']} preset",
            *(lexicon if kind == SYNONYMS else kind for kind in recipe.get("edits", [SYNONYMS])),
            *(words.format(recipe[key]) for key, words in limits.items() if recipe.get(key)),
            f"a cap of {recipe['max_rate'] * 100:g}% of a text’s words (or one word, if that is more)",
        ]
    )


def _judged(study: Study, methods: list[Method], answers: QuerySet[Answer]) -> Iterator[str]:
    items = study.items.filter(pk__in=answers.values("item"))
    by_method = {
        method: facts
        for method, *facts in items.values_list("method").annotate(Count("pk"), Min("edit_rate"), Max("edit_rate"))
    }
    originals, *_ = by_method.pop(None, [0])
    if not by_method:
        return
    variants = listed(f"{by_method.get(method.pk, [0])[0]:,} ({method.name})" for method in methods)
    counts, least, most = zip(*by_method.values(), strict=True)
    changed = " to ".join(dict.fromkeys(f"{rate:.1%}" for rate in (min(least), max(most))))
    which = f": {variants}" if len(methods) > 1 else ""
    yield f"The texts judged were {counted(originals, 'original')} and {counted(sum(counts), 'variant')}{which}."
    yield f"The variants had {changed} of their words changed."
