"""A recipe names one attack: its search, candidates, constraints, goal and limits. Importing this loads no model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from attacks.engine.gives import Gives
from attacks.engine.options import ABOVE_ZERO, LARGEST, Option, options_of
from attacks.engine.presets import CONSTRAINTS, LEXICONS, PRESETS
from attacks.engine.search.methods import METHODS, Value
from attacks.errors import InputError

__all__ = ["CONSTRAINTS", "LEXICONS", "METHODS", "PRESETS", "Recipe"]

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

    def __post_init__(self) -> None:
        _check_name(self.method, METHODS, "method", "method")
        _check_name(self.preset, PRESETS, "preset", "preset")
        for name, option in RECIPE_OPTIONS.items():
            option.check(name, getattr(self, name))
        for constraint in self.constraints:
            parse_constraint(constraint)
        known = METHODS[self.method].parameters
        for name in self.parameters:
            _check_name(name, known, f"parameter of {self.method}", "parameters")
        # One form for each recipe, so that it equals itself after a trip through JSON.
        object.__setattr__(self, "constraints", tuple(self.constraints))
        parsed = {name: known[name].parse(name, value) for name, value in self.parameters.items()}
        object.__setattr__(self, "parameters", parsed)

    def for_victim(self, gives: Gives) -> "Recipe":
        """This recipe with nothing left to defaults: the method, lexicon, constraints and parameters that will run."""
        name = ("cv" if gives is Gives.GRADIENTS else "de") if self.method == "hybrid" else self.method
        method, preset = METHODS[name], PRESETS[self.preset]
        if method.needs_gradients and gives < Gives.GRADIENTS:
            others = ", ".join(other for other in METHODS if not METHODS[other].needs_gradients)
            raise InputError(f"{name} needs gradients, and this victim is a black box. Use one of: {others}.", "method")
        if method.white_box and preset.white_box:
            preset = preset.white_box
        # A constraint that is named twice keeps its first place and its last setting.
        constraints = {spec.partition("=")[0]: spec for spec in (*preset.constraints, *self.constraints)}
        if "only-entities" in constraints and not constraints.keys().isdisjoint({"names", "protect-entities"}):
            raise InputError("only-entities swaps the very names that are protected. Use the loose preset.", "preset")
        chosen = {**preset.parameters, **self.parameters}
        return replace(
            self,
            method=name,
            lexicon=self.lexicon or preset.lexicon,
            constraints=tuple(constraints.values()),
            parameters={key: chosen.get(key, known.default) for key, known in method.parameters.items()},
        )


RECIPE_OPTIONS = options_of(Recipe)


def parse_constraint(spec: str) -> tuple[str, tuple[Value, ...]]:
    """The "module:Class" of a constraint, and the arguments to make it with."""
    if ":" in spec:
        return spec, ()
    name, _, value = spec.partition("=")
    _check_name(name, CONSTRAINTS, "constraint", "constraints")
    path, setting = CONSTRAINTS[name].path, CONSTRAINTS[name].setting
    if setting is None:
        if value:
            raise InputError(f"The constraint {name} takes no value.", "constraints")
        return path, ()
    return path, (setting.parse(name, value or setting.default, "constraints"),)


def _check_name(name: str, known: Mapping[str, object], kind: str, field: str) -> None:
    if name not in known:
        choices = f"Choose from: {', '.join(known)}." if known else "It has none."
        raise InputError(f'"{name}" is not a {kind}. {choices}', field)
