"""The body that starts runs. Its keys come from `RUN_OPTIONS`, so a new option needs no edit here."""

from math import isfinite
from typing import Any

from rest_framework import serializers

from advstudy.api.inputs import reference
from attacks.engine.options import Option
from attacks.engine.recipes import PRESETS
from attacks.models import Dataset, Run
from attacks.services import catalogue
from attacks.services.run_options import OFFERED, RUN_OPTIONS


def option_field(name: str, option: Option) -> serializers.Field:
    """One that is left out stays out, so that the service gives it its default."""
    sentences = [f"{option.title}.", option.help, "From the catalogue." if name in OFFERED else ""]
    if usual := option.unset or option.default:
        sentences.append(f"If left out: {usual}.")
    shared: dict[str, Any] = {
        "required": False,
        "allow_null": option.default is None,
        "help_text": " ".join(filter(None, sentences)),
    }
    if name == "preset":  # the same on every server, so the schema can list them
        return serializers.ChoiceField(list(PRESETS), **shared)
    if option.choices:
        return serializers.ChoiceField(option.choices, **shared)
    if option.kind is bool:
        return serializers.BooleanField(**shared)
    if option.kind is str:
        return serializers.CharField(max_length=None if name in OFFERED else 100, **shared)
    if option.kind is list:
        return serializers.ListField(child=serializers.CharField(max_length=200), max_length=100, **shared)
    if option.kind is dict:
        return serializers.DictField(child=serializers.CharField(max_length=100), **shared)
    limits = {"min_value": option.low, "max_value": option.high}
    shared |= {key: limit for key, limit in limits.items() if isfinite(limit)}
    shared["error_messages"] = dict.fromkeys(limits, option.refusal) if option.refusal else {}
    return serializers.IntegerField(**shared) if option.kind is int else serializers.FloatField(**shared)


class NewRunsSerializer(serializers.Serializer):
    dataset = reference(Dataset.objects.ready(), required=False)
    texts_of = reference(
        Run.objects.visible(), required=False, help_text="In place of a data set: exactly the texts of this run."
    )
    parameters = serializers.DictField(required=False, help_text="Each goes to those of the methods that have it.")

    def get_fields(self) -> dict[str, serializers.Field]:
        methods = serializers.ListField(child=serializers.ChoiceField(catalogue.methods()))
        options = {name: option_field(name, option) for name, option in RUN_OPTIONS.items()}
        return super().get_fields() | {"methods": methods} | options
