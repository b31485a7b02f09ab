"""All that can be chosen for a run, beside its texts, its method and that method's own settings."""

from collections.abc import Callable

from attacks.engine.options import Option
from attacks.engine.recipes import PRESETS, RECIPE_OPTIONS
from attacks.models.runs import MAX_COUNT
from attacks.services import catalogue

# Each is a column of Run.
SAMPLE_OPTIONS = {
    "victim": Option(str, "Victim", default=catalogue.BUNDLED_VICTIM),
    "count": Option(
        int, "How many", "Texts to attack, of those that the victim gets right.", unset="all", low=1, high=MAX_COUNT
    ),
    "class_map": Option(
        dict,
        "Class map",
        "The victim’s class for each label, as in 0=World, 1=Sports.",
        default={},
        unset="what names and predictions show",
    ),
    "stop_after": Option(int, "Stop after this many successes", low=1, high=MAX_COUNT),
    "include_training_texts": Option(bool, "Also attack texts that the victim was trained on", default=False),
}
RUN_OPTIONS = SAMPLE_OPTIONS | RECIPE_OPTIONS
# The options that are chosen by name, and the names on offer.
OFFERED: dict[str, Callable[[], list[str]]] = {
    "victim": catalogue.victims,
    "preset": lambda: list(PRESETS),
    "edits": catalogue.edits,
    "lexicon": catalogue.lexicons,
    "constraints": catalogue.constraints,
}
