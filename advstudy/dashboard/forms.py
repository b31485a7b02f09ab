"""How every dashboard form is drawn, and how it shows what a service refused."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import ValidationError
from django.forms import BaseForm, CharField
from django.forms.renderers import TemplatesSetting

from attacks.engine.options import read_pairs
from attacks.errors import InputError


class Renderer(TemplatesSetting):
    form_template_name = "dashboard/parts/form.html"
    field_template_name = "dashboard/parts/field.html"


class PairsField(CharField):
    def prepare_value(self, value: Any) -> Any:
        return ", ".join(map("=".join, value.items())) if isinstance(value, dict) else value

    def clean(self, value: Any) -> dict[str, str]:
        try:
            return read_pairs(super().clean(value))
        except InputError as error:
            raise ValidationError(str(error)) from None


@contextmanager
def errors_into(form: BaseForm) -> Iterator[None]:
    """Put a service's refusal beside the field that it names, and carry on after the block."""
    try:
        yield
    except InputError as error:
        form.add_error(error.field if error.field in form.fields else None, str(error))
    except ValidationError as error:
        for field, messages in error.update_error_dict({}).items():
            form.add_error(field if field in form.fields else None, ValidationError(messages))
