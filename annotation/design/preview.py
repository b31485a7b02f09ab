"""One volunteer's pages, made without storing anything."""

from random import Random

from annotation.design.builder import StudyBuilder
from annotation.design.plan import plan_study
from annotation.design.script import script
from annotation.models import Kind, Place, Step, Study

TEXTS_PER_METHOD = 300  # a list from a sample this large is like any list, and is quick to deal


def preview_steps(study: Study) -> list[Step]:
    """Every call gives the same steps. A draft is given, in memory, what launch would write on it."""
    if study.launched:
        places = list(study.places.filter(hand=0).select_related("item").order_by("pk"))
        extras = list(study.items.filter(kind__gt=Kind.DATA).order_by("source"))
    else:
        study.texts_per_method = min(study.texts_per_method or TEXTS_PER_METHOD, TEXTS_PER_METHOD)
        builder = StudyBuilder(plan_study(study))
        extras, hand = builder.checks_and_practice(), builder.hands()[0]
        items = builder.items([builder.versions[card.item] for card in hand])
        places = [Place(task=card.task, item=item) for card, item in zip(hand, items, strict=True)]
    return script(study, places, extras, Random(study.seed))
