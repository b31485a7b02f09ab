"""The search methods by name, with their parameters. Each is imported only when it runs."""

import inspect
from collections.abc import Mapping
from typing import NamedTuple

from attacks.engine.gives import Gives
from attacks.engine.options import LARGEST, Parameter
from attacks.engine.plugins import resolve
from attacks.errors import InputError


class Published(NamedTuple):
    """What a published attack fixes beside its search. It starts from the loose preset."""

    edits: tuple[str, ...]
    constraints: tuple[str, ...]
    lexicon: str = ""


class SearchMethod(NamedTuple):
    summary: str
    search: str  # "module:function", called with a scorer and the parameters
    parameters: Mapping[str, Parameter] = {}
    needs: Gives = Gives.SCORES
    white_box: bool = False  # on that side of the paper, whose candidates differ
    published: Published | None = None

    @property
    def needs_gradients(self) -> bool:
        return self.needs is Gives.GRADIENTS


_NEAREST = {
    "metric": Parameter(
        "combined",
        "How nearness is measured; combined tries Euclidean distance, then cosine if that fails.",
        choices=("combined", "euclidean", "cosine"),
    ),
    "max_distance": Parameter(50.0, "Largest squared Euclidean distance between a word and its replacement.", 0, 1e6),
    "min_cosine": Parameter(0.5, "Smallest cosine between a word and its replacement.", -1, 1),
}
_GLOBAL = _NEAREST | {
    "nearest": Parameter(8, "Candidates tried for each word.", 1, 1000),
    "steps": Parameter(10, "Gradient steps, at most.", 1, 1000),
}
_CV = _GLOBAL | {"lambda": Parameter(1.0, "Weight of the coefficient of variation of the edits' positions.", 0, 1000)}
_POPULATION = {
    "population": Parameter(60, "Texts in each generation.", 4, 1000),
    "generations": Parameter(20, "Generations before giving up.", 1, 1000),
    "tries": Parameter(4, "Random words at which a mutation looks for its one swap; the paper has 1.", 1, 100),
}
_DE = _POPULATION | {
    "F": Parameter(0.1, "Scale of the difference between two members.", 0, 2),
    "CR": Parameter(0.5, "Chance that a word comes from the mutant and not from the parent.", 0, 1),
}
_PATIENCE = {"patience": Parameter(1000, "Queries after which it gives up, if the run has no budget.", 1, 1_000_000)}

METHODS = {
    "best-first": SearchMethod(
        "Takes the best of all swaps until the text flips, then undoes those it does not need. The strongest.",
        "attacks.engine.search.best_first:best_first",
        {"shortlist": Parameter(3, "Swaps scored at each step when the victim is a large model.", 1, 10_000)},
    ),
    "greedy": SearchMethod(
        "Goes left to right, keeping each swap that helps.",
        "attacks.engine.search.baselines:greedy",
        _NEAREST | {"nearest": Parameter(35, "Candidates tried for each word.", 1, 1000)},
        white_box=True,
    ),
    "global": SearchMethod(
        "Perturbs the whole text by gradient, then edits the words that moved furthest.",
        "attacks.engine.search.perturbation:global_search",
        _GLOBAL,
        needs=Gives.GRADIENTS,
        white_box=True,
    ),
    "cv": SearchMethod(
        "Global search that also rewards a high coefficient of variation of the edits' positions.",
        "attacks.engine.search.perturbation:cv_search",
        _CV,
        needs=Gives.GRADIENTS,
        white_box=True,
    ),
    "spread": SearchMethod(
        "Global search that also rewards distance from the nearest edit.",
        "attacks.engine.search.perturbation:spread_search",
        _GLOBAL | {"lambda": Parameter(0.3, "Weight of the distance from the nearest edit.", 0, 1000)},
        needs=Gives.GRADIENTS,
        white_box=True,
    ),
    "de": SearchMethod(
        "Evolves texts by the differences between them. Needs only the victim's probabilities.",
        "attacks.engine.search.differential:differential_evolution",
        _DE,
    ),
    "ga": SearchMethod(
        "Breeds the most damaging texts with each other (Alzantot et al. 2018).",
        "attacks.engine.search.genetic:genetic",
        _POPULATION,
    ),
    "pwws": SearchMethod(
        "Ranks words by saliency times the effect of their best swap (Ren et al. 2019).",
        "attacks.engine.search.baselines:pwws",
    ),
    "importance": SearchMethod(
        "Ranks words by the effect of deleting them, as TextFooler does (Jin et al. 2020).",
        "attacks.engine.search.baselines:importance",
    ),
    "hard-label": SearchMethod(
        "Edits many words until the text flips, then undoes all that it can. Needs only the victim's label.",
        "attacks.engine.search.hard_label:hard_label",
        _PATIENCE,
        needs=Gives.LABELS,
    ),
    "hybrid": SearchMethod(
        "By what the victim gives: cv for gradients, de for scores, and hard-label for labels alone.",
        "",  # stands for one of HYBRID
        _CV | _DE | _PATIENCE,
        needs=Gives.LABELS,
    ),
    "deepwordbug": SearchMethod(
        "DeepWordBug (Gao et al. 2018), with its own edits and rules: random typos in the words that matter most.",
        "attacks.engine.search.baselines:saliency",
        published=Published(("random-typos",), ("edit-distance=30",)),
    ),
    "textbugger": SearchMethod(
        "TextBugger (Li et al. 2019), with its own edits and rules: typos, look-alikes, split words and neighbours.",
        "attacks.engine.search.baselines:importance",
        published=Published(("synonyms", "typos", "look-alikes", "splits"), ("sentence=0.8",), "counter-fitted"),
    ),
    "textfooler": SearchMethod(
        "TextFooler (Jin et al. 2020), with its own edits and rules: neighbours that keep the sentence's meaning.",
        "attacks.engine.search.baselines:importance",
        published=Published(("synonyms",), ("part-of-speech", "sentence=0.7"), "counter-fitted"),
    ),
}
HYBRID = {Gives.GRADIENTS: "cv", Gives.SCORES: "de", Gives.LABELS: "hard-label"}
UNSEEN_PLUGIN = SearchMethod("", "", needs=Gives.LABELS)  # stands for a researcher's own until that is imported


def describe_plugin(name: str) -> SearchMethod:
    """The function's `needs` says what it must be given, and its arguments that default to numbers are parameters."""
    function = resolve(name, "method")
    needs = {"labels": Gives.LABELS, "scores": Gives.SCORES}.get(str(getattr(function, "needs", "scores")))
    if not callable(function) or needs is None:
        raise InputError(f'{name} should be a function, whose `needs`, if set, is "labels" or "scores".', "method")
    parameters = {
        argument.name: Parameter(argument.default, "", -LARGEST, LARGEST)
        for argument in inspect.signature(function).parameters.values()
        if type(argument.default) in (int, float)
    }
    return SearchMethod("", name, parameters, needs)
