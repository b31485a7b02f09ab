"""What may be chosen. It is read from the registries, so a new method or constraint needs no edit here."""

from typing import Any

from rest_framework import serializers

from advstudy.api.endpoints import Call, Section
from advstudy.api.outputs import Shaped
from annotation.design.study_templates import TEMPLATES
from annotation.questions import TASKS
from attacks.engine.recipes import CONSTRAINTS, LEXICONS, METHODS, PRESETS
from attacks.services import catalogue

api = Section("Start here")


class CallerSerializer(serializers.Serializer):
    username = serializers.CharField()
    token = serializers.CharField(help_text="Its name.")
    role = serializers.ChoiceField(["reader", "researcher"])


class ParameterSerializer(serializers.Serializer):
    default = Shaped(float | str)
    help = serializers.CharField()
    low = serializers.FloatField(allow_null=True)
    high = serializers.FloatField(allow_null=True)
    choices = Shaped(list[str])


class OfferSerializer(serializers.Serializer):
    summary = serializers.CharField(help_text="Empty for what the server's owner added.")


class MethodSerializer(OfferSerializer):
    needs_gradients = serializers.BooleanField()
    parameters = serializers.DictField(child=ParameterSerializer())


class PresetSerializer(OfferSerializer):
    lexicon = serializers.CharField()
    constraints = Shaped(list[str])


class ConstraintSerializer(OfferSerializer):
    setting = ParameterSerializer(allow_null=True, help_text="Given as in `max-words=3`.")


class TemplateSerializer(OfferSerializer):
    settings = Shaped(dict[str, Any], help_text="Where it departs from `recommended`.")


class CatalogueSerializer(serializers.Serializer):
    methods = serializers.DictField(child=MethodSerializer())
    presets = serializers.DictField(child=PresetSerializer())
    lexicons = serializers.DictField(child=OfferSerializer())
    constraints = serializers.DictField(child=ConstraintSerializer())
    victims = Shaped(list[str])
    vectors = Shaped(list[str], help_text="Starting vectors for training.")
    tasks = serializers.DictField(child=OfferSerializer())
    templates = serializers.DictField(child=TemplateSerializer(), help_text="For studies.")


@api.get("me", returns=CallerSerializer)
def read_me(call: Call) -> dict[str, str]:
    """Check a token."""
    return {"username": call.token.user.username, "token": call.token.name, "role": call.token.role.name.lower()}


@api.get("catalogue", returns=CatalogueSerializer)
def read_catalogue(call: Call) -> dict[str, object]:
    """List what runs and studies may choose from, by name."""
    added = {"summary": "", "setting": None}
    return {
        "methods": METHODS,
        "presets": PRESETS,
        "lexicons": {name: LEXICONS.get(name, added) for name in catalogue.lexicons()},
        "constraints": {name: CONSTRAINTS.get(name, added) for name in catalogue.constraints()},
        "victims": catalogue.victims(),
        "vectors": catalogue.vectors(),
        "tasks": TASKS,
        "templates": TEMPLATES,
    }
