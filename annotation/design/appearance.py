"""The one form in which all of a study's texts are shown, so that no method's variants stand out by their looks."""

from itertools import combinations, islice
from typing import NamedTuple

from annotation.design.successes import Offer
from attacks.errors import InputError
from attacks.formats.uniform import uniform
from attacks.models import Example, Run

SOURCES_COMPARED = 20  # a tool that reformats does so throughout
TOLERATED = 0.25  # of them may still differ, since a corpus can hold near-copies of a text


class Form(NamedTuple):
    lowercased: bool
    respaced: bool


FORMS = [Form(False, False), Form(True, False), Form(False, True), Form(True, True)]  # from the lightest touch

Spellings = list[tuple[str, str]]  # of some sources, as two runs have them


def common_form(runs: list[Run], offers: list[Offer]) -> Form:
    """What any run's variants need, and whatever more makes the runs' originals look alike."""
    needed = Form(any(run.lowercased for run in runs), any(run.respaced for run in runs))
    if len(runs) == 1 or (len({run.dataset_id for run in runs}) == 1 and not any(run.imported for run in runs)):
        return needed
    if len({_is_uncased(offer) for offer in offers}) > 1:
        needed = needed._replace(lowercased=True)
    pairs = [(first, second, _spellings(first, second)) for first, second in combinations(offers, 2)]
    enough = [form for form in FORMS if form.lowercased >= needed.lowercased and form.respaced >= needed.respaced]
    best = min(enough, key=lambda form: sum(_disagreements(spellings, form) for _, _, spellings in pairs))
    for first, second, spellings in pairs:
        if _disagreements(spellings, best) > max(1, TOLERATED * len(spellings)):
            raise InputError(
                f"“{first.method}” and “{second.method}” attacked copies of the same texts that are punctuated "
                "differently, which would give one's variants away. Attack one copy with both.",
                "runs",
            )
    return best


def _disagreements(spellings: Spellings, form: Form) -> int:
    return sum(a != b and uniform(a, **form._asdict()) != uniform(b, **form._asdict()) for a, b in spellings)


def _is_uncased(offer: Offer) -> bool:
    return all(text == text.lower() for text in _originals(offer, list(islice(offer.successes, SOURCES_COMPARED))))


def _spellings(first: Offer, second: Offer) -> Spellings:
    sources = list(islice((source for source in first.successes if source in second.successes), SOURCES_COMPARED))
    return list(zip(_originals(first, sources), _originals(second, sources), strict=True))


def _originals(offer: Offer, sources: list[int]) -> list[str]:
    examples = [offer.successes[source].example for source in sources]
    texts = dict(Example.objects.filter(pk__in=examples).values_list("pk", "original"))
    return [texts.get(example, "") for example in examples]
