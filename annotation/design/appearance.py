"""The one form in which all of a study's texts are shown, so that no method's variants stand out by their looks."""

from collections import defaultdict
from itertools import islice
from typing import NamedTuple

from annotation.design.successes import Offer
from attacks.formats.uniform import uniform
from attacks.models import Example, Run

SOURCES_COMPARED = 30  # per run: a tool that reformats does so throughout


class Form(NamedTuple):
    lowercased: bool
    respaced: bool


FORMS = [Form(False, False), Form(True, False), Form(False, True), Form(True, True)]  # from the lightest touch


def common_form(runs: list[Run], offers: list[Offer]) -> Form:
    """What any run's variants need, and whatever more makes the runs spell their common sources alike."""
    needed = Form(any(run.lowercased for run in runs), any(run.respaced for run in runs))
    if len(runs) == 1 or (len({run.dataset_id for run in runs}) == 1 and not any(run.imported for run in runs)):
        return needed
    spellings = _spellings(offers)

    def disagreements(form: Form) -> int:
        return sum(len({uniform(text, **form._asdict()) for text in texts}) - 1 for texts in spellings)

    enough = [form for form in FORMS if form.lowercased >= needed.lowercased and form.respaced >= needed.respaced]
    return min(enough, key=disagreements)


def _spellings(offers: list[Offer]) -> list[set[str]]:
    sources: set[int] = set()
    for offer in offers:
        others = [other.successes for other in offers if other is not offer]
        common = (source for source in offer.successes if any(source in successes for successes in others))
        sources.update(islice(common, SOURCES_COMPARED))
    source_of = {offer.successes[s].example: s for offer in offers for s in sources if s in offer.successes}
    spellings = defaultdict(set)
    for example, original in Example.objects.filter(pk__in=source_of).values_list("pk", "original"):
        spellings[source_of[example]].add(original)
    return [texts for texts in spellings.values() if len(texts) > 1]
