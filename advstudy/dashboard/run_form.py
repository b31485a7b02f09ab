"""The form that starts runs. Its choices come from the engine's registries, so a new method needs no edit here."""

from typing import Any

from django import forms
from django.forms import BoundField
from django.utils.html import format_html
from django.utils.text import capfirst

from advstudy.dashboard.forms import set_choices
from attacks.engine.recipes import CONSTRAINTS, METHODS, PRESETS
from attacks.engine.search.methods import Parameter
from attacks.models import Dataset
from attacks.services import catalogue

GOAL_FIELDS = ("lexicon", "max_rate", "seed", "target", "query_budget", "deadline", "stop_after")
LIMIT, PARAMETER = "limit_", "set_"  # prefixes of the fields for a constraint's and a method's settings


def _described(title: str, summary: str) -> str:
    return format_html('<span><b>{}</b> <span class="muted">{}</span></span>', title, summary)


class RunForm(forms.Form):
    dataset = forms.ModelChoiceField(Dataset.objects.ready(), label="Texts", empty_label=None)
    victim = forms.ChoiceField()
    count = forms.IntegerField(
        label="How many", initial=200, required=False, help_text="Of those the victim gets right. Empty for all."
    )
    methods = forms.MultipleChoiceField(
        choices=[(name, _described(name, method.summary)) for name, method in METHODS.items()],
        initial=["greedy", "global", "cv"],
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    preset = forms.ChoiceField(
        label="Which swaps are allowed",
        choices=[(name, _described(name, preset.summary)) for name, preset in PRESETS.items()],
        initial="standard",
        widget=forms.RadioSelect,
    )
    lexicon = forms.ChoiceField(label="Candidate words", required=False)
    max_rate = forms.FloatField(label="Most words changed, in %", initial=10, min_value=0.1, max_value=100)
    seed = forms.IntegerField(initial=0, help_text="The same seed gives the same sample.")
    target = forms.CharField(label="Target class", required=False, help_text="Empty for any wrong class.")
    query_budget = forms.IntegerField(label="Most queries a text", required=False)
    deadline = forms.FloatField(label="Most seconds a text", required=False)
    stop_after = forms.IntegerField(label="Stop after this many successes", required=False)
    constraints = forms.MultipleChoiceField(
        label="Further constraints", required=False, widget=forms.CheckboxSelectMultiple
    )
    include_training_texts = forms.BooleanField(
        label="Also attack texts that the victim was trained on", required=False
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        set_choices(self, "victim", catalogue.victims())
        set_choices(self, "lexicon", catalogue.lexicons(), blank="The preset’s own")
        summaries = {name: part.summary for name, part in CONSTRAINTS.items()}
        set_choices(self, "constraints", catalogue.constraints(), label=lambda n: _described(n, summaries.get(n, "")))
        for name, part in CONSTRAINTS.items():
            if part.setting:
                self.fields[LIMIT + name] = _field(name, [part.setting], "Filling this in turns the constraint on.")
        users: dict[str, dict[str, Parameter]] = {}
        for method_name, method in METHODS.items():
            for name, parameter in method.parameters.items():
                users.setdefault(name, {})[method_name] = parameter
        for name, methods in users.items():
            self.fields[PARAMETER + name] = _field(name, list(methods.values()), f"For {', '.join(methods)}.")

    def goal_fields(self) -> list[BoundField]:
        return [self[name] for name in GOAL_FIELDS]

    def constraint_fields(self) -> list[BoundField]:
        return [field for field in self if field.name.startswith(LIMIT)]

    def parameter_fields(self) -> list[BoundField]:
        return [field for field in self if field.name.startswith(PARAMETER)]

    def arguments(self) -> dict[str, Any]:
        """For `start_runs`."""
        data = self.cleaned_data
        limits = self._filled(LIMIT)
        return {name: data[name] for name in self.declared_fields} | {
            "max_rate": data["max_rate"] / 100,
            "target": data["target"] or None,
            # A typed limit brings its constraint with it, ticked or not.
            "constraints": [name for name in data["constraints"] if name not in limits]
            + [f"{name}={value:g}" for name, value in limits.items()],
            "parameters": self._filled(PARAMETER),
        }

    def _filled(self, prefix: str) -> dict[str, Any]:
        values = self.cleaned_data.items()
        return {key.removeprefix(prefix): v for key, v in values if key.startswith(prefix) and v not in (None, "")}


def _field(name: str, parameters: list[Parameter], note: str) -> forms.Field:
    """One optional field for a setting that several methods may share. The engine checks its value."""
    first = parameters[0]
    defaults = " or ".join(dict.fromkeys(str(parameter.default) for parameter in parameters))
    label = capfirst(name.replace("_", " ").replace("-", " "))
    options: dict[str, Any] = {"label": label, "required": False, "help_text": f"{first.help} {note}"}
    if first.choices:
        return forms.ChoiceField(choices=[("", f"Default ({defaults})"), *((c, c) for c in first.choices)], **options)
    return forms.FloatField(widget=forms.NumberInput({"placeholder": defaults}), **options)
