"""Describing what endpoints return."""

from typing import Any

from rest_framework import serializers

from attacks.formats.writers import FORMATS

ROW_FILES = {extension: format.content_type for extension, format in FORMATS.items()}


class Record(serializers.ModelSerializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        """Every field is always there, which the schema learns from its being read-only."""
        fields = super().get_fields()
        for field in fields.values():
            field.read_only = True
        return fields


class Shaped(serializers.ReadOnlyField):
    """A value that is ready for JSON, with a type hint for the schema."""

    def __init__(self, shape: object, **options: Any) -> None:
        super().__init__(**options)
        self.shape = shape


class AsIs(serializers.Serializer):
    shape: type

    def to_representation(self, instance: Any) -> Any:
        return instance


def as_is(shape: type) -> type[AsIs]:
    """For what a service gives ready for JSON, in the shape of this TypedDict."""
    return type(shape.__name__, (AsIs,), {"shape": shape})


def list_of(row: type[serializers.Serializer]) -> type[serializers.Serializer]:
    """For a result that is always short: `{"results": [...]}`."""
    return type(f"{name_of(row)}List", (serializers.Serializer,), {"results": row(many=True)})


def name_of(serializer: type[serializers.Serializer]) -> str:
    return serializer.__name__.removesuffix("Serializer")
