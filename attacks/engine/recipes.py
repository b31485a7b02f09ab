"""A recipe names one attack: its search, candidates, constraints, goal and limits. Importing this loads no model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from attacks.engine.gives import Gives
from attacks.engine.metrics.registry import ANY_THRESHOLD
from attacks.engine.options import ABOVE_ZERO, LARGEST, Option, Value, options_of
from attacks.engine.plugins import is_plugin
from attacks.engine.presets import CONSTRAINTS, EDITS, LEXICONS, PRESETS, SYNONYMS, THRESHOLD
from attacks.engine.search.methods import HYBRID, METHODS, UNSEEN_PLUGIN, Published, SearchMethod
from attacks.errors import InputError

__all__ = ["CONSTRAINTS", "EDITS", "LEXICONS", "METHODS", "PRESETS", "Recipe"]

SEED = Option(
    int,
    "Seed",
    "The same seed gives the same sample.",
    default=0,
    low=0,
    high=LARGEST,
    refusal=f"The seed must be from 0 to {LARGEST:,}.",
)


@dataclass(frozen=True)
class Recipe:
    method: str = "best-first"
    preset: str = Option(str, "Which swaps are allowed", default="standard").as_field()
    lexicon: str = Option(str, "Candidate words", default="", unset="the preset’s own").as_field()
    max_rate: float = Option(
        float,
        "Most words changed",
        "The share of a text’s words that may change.",
        default=0.1,
        low=ABOVE_ZERO,
        high=1,
        refusal="The share of words to change must be above 0 and at most 1, as in 0.1.",
    ).as_field()
    seed: int = SEED.as_field()
    target: str | None = Option(str, "Target class", unset="any wrong class").as_field()
    query_budget: int | None = Option(
        int, "Most queries a text", low=1, high=LARGEST, refusal=f"The query budget must be from 1 to {LARGEST:,}."
    ).as_field()
    deadline: float | None = Option(
        float,
        "Most seconds a text",
        low=ABOVE_ZERO,
        high=LARGEST,
        refusal="The deadline must be a number of seconds above 0.",
    ).as_field()
    constraints: Sequence[str] = Option(list, "Further constraints", default=()).as_field()
    parameters: Mapping[str, Value] = field(default_factory=dict)
    edits: Sequence[str] = Option(list, "Kinds of edit", unset=SYNONYMS, default=(SYNONYMS,)).as_field()
    min_confidence: float | None = Option(
        float,
        "Least confidence in the new class",
        unset="a bare flip",
        low=ABOVE_ZERO,
        high=0.999,
        refusal="The least confidence must be above 0 and at most 0.999, as in 0.7.",
    ).as_field()

    def __post_init__(self) -> None:
        if not is_plugin(self.method):
            _check_name(self.method, METHODS, "method", "method")
        _check_name(self.preset, PRESETS, "preset", "preset")
        for name, option in RECIPE_OPTIONS.items():
            option.check(name, getattr(self, name))
        for constraint in self.constraints:
            parse_constraint(constraint)
        # One form for each recipe, so that it equals itself after a trip through JSON.
        object.__setattr__(self, "constraints", tuple(self.constraints))
        object.__setattr__(self, "edits", _parse_edits(self.edits))
        if method := METHODS.get(self.method):
            object.__setattr__(self, "parameters", self._parsed_parameters(method))
            if method.published:
                self._follow(method.published)

    def for_victim(self, gives: Gives, plugin: SearchMethod | None = None) -> "Recipe":
        """This recipe with nothing left to defaults: the method, lexicon, constraints and parameters that will run.

        A researcher's own method is checked only if it is given as `plugin`, since the web process never imports it.
        """
        name = HYBRID[gives] if self.method == "hybrid" else self.method
        method, preset = METHODS.get(name) or plugin or UNSEEN_PLUGIN, PRESETS[self.preset]
        if gives < method.needs:
            others = ", ".join(other for other in METHODS if METHODS[other].needs <= gives)
            what = "gives labels alone" if gives is Gives.LABELS else "is a black box"
            raise InputError(f"{name} needs {method.needs}, and this victim {what}. Use one of: {others}.", "method")
        if self.min_confidence and gives is Gives.LABELS:
            raise InputError("This victim gives labels alone, so it has no confidence to ask for.", "min_confidence")
        if published := method.published:
            rules = (*preset.constraints, *published.constraints)
            preset = preset._replace(lexicon=published.lexicon or preset.lexicon, constraints=rules)
        if method.white_box and preset.white_box:
            preset = preset.white_box
        # A constraint that is named twice keeps its first place and its last setting.
        constraints = {spec.partition("=")[0]: spec for spec in (*preset.constraints, *self.constraints)}
        if "only-entities" in constraints and not constraints.keys().isdisjoint({"names", "protect-entities"}):
            raise InputError("only-entities swaps the very names that are protected. Use the loose preset.", "preset")
        chosen = {**preset.parameters, **(self._parsed_parameters(plugin) if plugin else self.parameters)}
        return replace(
            self,
            method=name,
            lexicon=self.lexicon or preset.lexicon,
            constraints=tuple(constraints.values()),
            parameters={key: chosen.get(key, known.default) for key, known in method.parameters.items()},
        )

    def _parsed_parameters(self, method: SearchMethod) -> dict[str, Value]:
        known = method.parameters
        for name in self.parameters:
            _check_name(name, known, f"parameter of {self.method}", "parameters")
        return {name: known[name].parse(name, value) for name, value in self.parameters.items()}

    def _follow(self, published: Published) -> None:
        """With other edits or another preset, a run would bear a published name that it does not deserve."""
        for name, own in (("edits", published.edits), ("preset", "loose")):
            if getattr(self, name) not in (own, RECIPE_OPTIONS[name].default):
                raise InputError(f"{self.method} is a whole recipe, with its own {name}. Keep the default.", name)
            object.__setattr__(self, name, own)


RECIPE_OPTIONS = options_of(Recipe)


def parse_constraint(spec: str) -> tuple[str, tuple[Value, ...]]:
    """The "module:Class" of a constraint, and the arguments to make it with."""
    name, _, value = spec.partition("=")
    if is_plugin(name):  # a class, or a metric with its threshold
        return (THRESHOLD, (name, ANY_THRESHOLD.parse(name, value, "constraints"))) if value else (spec, ())
    _check_name(name, CONSTRAINTS, "constraint", "constraints")
    path, setting = CONSTRAINTS[name].path, CONSTRAINTS[name].setting
    if setting is None:
        if value:
            raise InputError(f"The constraint {name} takes no value.", "constraints")
        return path, ()
    limit = setting.parse(name, value or setting.default, "constraints")
    return path, (name, limit) if path == THRESHOLD else (limit,)


def split_names(given: str | Sequence[str]) -> list[str]:
    """From a list, or from names with commas between them, or a list of those."""
    return [name.strip() for names in ([given] if isinstance(given, str) else given) for name in names.split(",")]


def its_edits(stored: Mapping[str, Any]) -> str:
    """What a line about a stored recipe adds, unless it edits by synonyms alone."""
    edits = list(stored.get("edits", [SYNONYMS]))
    return "" if edits == [SYNONYMS] else f", with {' + '.join(edits)}"


def _parse_edits(edits: str | Sequence[str]) -> tuple[str, ...]:
    """In one order, so that the order in which they were given cannot sway a result."""
    names = split_names(edits) or [SYNONYMS]
    plugins = sorted(set(filter(is_plugin, names)))
    for name in names:
        if name not in plugins:
            _check_name(name, EDITS, "kind of edit", "edits")
    return (*(name for name in EDITS if name in names), *plugins)


def _check_name(name: str, known: Mapping[str, object], kind: str, field: str) -> None:
    if name not in known:
        choices = f"Choose from: {', '.join(known)}." if known else "It has none."
        raise InputError(f'"{name}" is not a {kind}. {choices}', field)
