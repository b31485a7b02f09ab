"""The form that starts runs. Its choices come from the engine's registries, so a new method needs no edit here."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.conf import settings
from django.forms import BoundField
from django.utils.text import capfirst

from advstudy.dashboard.forms import described_choices, option_field
from attacks.engine.classes import in_words
from attacks.engine.gives import Gives
from attacks.engine.metrics.registry import ANY_THRESHOLD
from attacks.engine.options import Option, Parameter
from attacks.engine.recipes import CONSTRAINTS, EDITS, METHODS, PRESETS, RECIPE_OPTIONS, Recipe
from attacks.models import Dataset, Run
from attacks.services import catalogue
from attacks.services.catalogue import BUNDLED_VICTIM
from attacks.services.feasibility import as_last_found, victim_for
from attacks.services.run_options import OFFERED, RUN_OPTIONS, SAMPLE_OPTIONS

PLACED = ("victim", "count", "edits", "preset", "constraints", "include_training_texts")  # the rest go together
DESCRIBED: dict[str, Mapping[str, Any]] = {"edits": EDITS, "preset": PRESETS, "constraints": CONSTRAINTS}
PAPERS_METHODS = ["greedy", "global", "cv"]  # the white-box ones, which a first study compares
LIMIT, PARAMETER = "limit_", "set_"  # prefixes of the fields for a constraint's and a method's settings


class RunForm(forms.Form):
    dataset = forms.ModelChoiceField(Dataset.objects.ready(), label="Texts", empty_label=None)
    methods = forms.MultipleChoiceField(
        choices=lambda: described_choices(catalogue.methods(), METHODS),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Methods that need more than the victim gives are greyed out. A function or an endpoint starts with "
        "hybrid, which suits any. If it gives scores, best-first needs far fewer queries.",
    )

    def __init__(self, data: Any, *, dataset: Dataset | None, texts_of: Run | None, like: Run | None) -> None:
        """It opens on the settings of the run that it is `like`, or else on a victim that suits the texts."""
        super().__init__(data, initial=_settings_of(like) if like else _defaults_for(dataset))
        self.texts_of, self.like, self.suggested = texts_of, like, ""
        self.fields["dataset"].disabled = texts_of is not None
        self.fields |= {name: _option_field(name, option) for name, option in RUN_OPTIONS.items()}
        self.methods_by_victim = {name: _methods_for(name) for name in catalogue.victims()}
        if not like:
            self.initial["methods"] = self.methods_by_victim[self.initial.get("victim", BUNDLED_VICTIM)]["default"]
        self.fields["count"].initial = None if texts_of else 200
        self.fields["max_rate"] = forms.FloatField(
            label="Most words changed, in %", initial=round(100 * Recipe.max_rate), min_value=0.1, max_value=100
        )
        limits = {name: part.setting for name, part in CONSTRAINTS.items() if part.setting}
        for name, setting in (limits | dict.fromkeys(settings.METRICS, ANY_THRESHOLD)).items():
            self.fields[LIMIT + name] = _setting_field(name, [setting], "Filling this in turns the constraint on.")
        users: dict[str, dict[str, Parameter]] = {}
        for method_name, method in METHODS.items():
            for name, parameter in method.parameters.items():
                users.setdefault(name, {})[method_name] = parameter
        for name, methods in users.items():
            self.fields[PARAMETER + name] = _setting_field(name, list(methods.values()), f"For {', '.join(methods)}.")

    def suggest(self, constraint: str) -> None:
        """Fills in a limit such as "entailment=0.8"."""
        name, _, limit = constraint.partition("=")
        if LIMIT + name in self.fields:
            self.initial[LIMIT + name], self.suggested = limit, constraint

    def goal_fields(self) -> list[BoundField]:
        return [self[name] for name in (*RECIPE_OPTIONS, *SAMPLE_OPTIONS) if name not in PLACED]

    def constraint_fields(self) -> list[BoundField]:
        return [field for field in self if field.name.startswith(LIMIT)]

    def parameter_fields(self) -> list[BoundField]:
        return [field for field in self if field.name.startswith(PARAMETER)]

    def arguments(self) -> dict[str, Any]:
        """For `start_runs`."""
        data = self.cleaned_data
        limits = self._filled(LIMIT)
        return {name: data[name] for name in (*self.declared_fields, *RUN_OPTIONS)} | {
            "texts_of": self.texts_of,
            "max_rate": data["max_rate"] / 100,
            # A typed limit brings its constraint with it, ticked or not.
            "constraints": [name for name in data["constraints"] if name not in limits]
            + [f"{name}={value:g}" for name, value in limits.items()],
            "parameters": self._filled(PARAMETER),
        }

    def _filled(self, prefix: str) -> dict[str, Any]:
        values = self.cleaned_data.items()
        return {key.removeprefix(prefix): v for key, v in values if key.startswith(prefix) and v not in (None, "")}


def _defaults_for(dataset: Dataset | None) -> dict[str, Any]:
    return {"dataset": dataset, "victim": victim_for(dataset) or BUNDLED_VICTIM} if dataset else {}


def _methods_for(victim: str) -> dict[str, list[str]]:
    """Those to tick, which are sure to run against it, and those that are sure not to."""
    known = as_last_found(victim)
    default = [Recipe.method if known.surely_gives >= METHODS[Recipe.method].needs else "hybrid"]
    return {
        "default": PAPERS_METHODS if victim == BUNDLED_VICTIM else default,
        "unable": [name for name, method in METHODS.items() if method.needs > known.gives],
    }


def _settings_of(run: Run) -> dict[str, Any]:
    """A run's recipe spells out what its preset and method imply. That is left out, so that those can be changed."""
    recipe = Recipe(**run.recipe)
    implied = Recipe(recipe.method, preset=recipe.preset).for_victim(Gives.GRADIENTS)
    registered = {path: name for name, path in (settings.CONSTRAINTS | settings.METRICS | settings.EDITS).items()}
    specs = (spec.partition("=") for spec in recipe.constraints if spec not in implied.constraints)
    added = [(registered.get(name, name), limit) for name, _, limit in specs]
    return {
        **{name: getattr(run, name) for name in SAMPLE_OPTIONS},
        **{name: getattr(recipe, name) for name in RECIPE_OPTIONS},
        **{
            PARAMETER + name: value
            for name, value in recipe.parameters.items()
            if value != implied.parameters.get(name)
        },
        **{LIMIT + name: limit for name, limit in added if limit},
        "constraints": [name for name, _ in added],
        "edits": [registered.get(spec, spec) for spec in recipe.edits],
        "lexicon": "" if recipe.lexicon == implied.lexicon else recipe.lexicon,
        "max_rate": f"{100 * recipe.max_rate:g}",
        "class_map": run.class_map if in_words(run.class_map) else {},
        "dataset": run.dataset_id,
        "methods": [run.method],
    }


def _option_field(name: str, option: Option) -> forms.Field:
    if name not in OFFERED:
        return option_field(option)
    common = {"label": option.title, "initial": option.default, "required": option.required}
    parts = DESCRIBED.get(name)
    if parts is None:
        blank = [("", capfirst(option.unset))] if option.unset else []
        return forms.ChoiceField(choices=blank + [(choice, choice) for choice in OFFERED[name]()], **common)
    choices = described_choices(OFFERED[name](), parts)
    if option.kind is list:
        return forms.MultipleChoiceField(choices=choices, widget=forms.CheckboxSelectMultiple, **common)
    return forms.ChoiceField(choices=choices, widget=forms.RadioSelect, **common)


def _setting_field(name: str, parameters: list[Parameter], note: str) -> forms.Field:
    """One optional field for a setting that several methods may share. The engine checks its value."""
    first = parameters[0]
    defaults = " or ".join(dict.fromkeys(str(parameter.default) for parameter in parameters))
    label = capfirst(name.replace("_", " ").replace("-", " "))
    options: dict[str, Any] = {"label": label, "required": False, "help_text": f"{first.help} {note}"}
    if first.choices:
        return forms.ChoiceField(choices=[("", f"Default ({defaults})"), *((c, c) for c in first.choices)], **options)
    return forms.FloatField(widget=forms.NumberInput({"placeholder": defaults}), **options)
