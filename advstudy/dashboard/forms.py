"""How every dashboard form is drawn, and how a form or a button shows what a service refused."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.forms import BaseForm, BooleanField, CharField, Field, FloatField, IntegerField, TypedChoiceField
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest
from django.utils.html import format_html

from attacks.engine.options import Option, read_pairs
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


FIELDS: dict[type, Callable[..., Field]] = {
    bool: BooleanField,
    int: IntegerField,
    float: FloatField,
    dict: PairsField,
    str: partial(CharField, empty_value=None),
}


def described_choices(names: list[str], parts: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Each with its summary, unless the server's owner added it."""
    label = '<span><b>{}</b> <span class="muted">{}</span></span>'
    return [(name, format_html(label, name, parts[name].summary if name in parts else "")) for name in names]


def option_field(option: Option) -> Field:
    if option.choices:
        choices = [("", option.unset.capitalize()), *((choice, choice.capitalize()) for choice in option.choices)]
        return TypedChoiceField(
            label=option.title, help_text=option.help, choices=choices, required=False, empty_value=None
        )
    help_text = f"{option.help} Empty for {option.unset}.".strip() if option.unset else option.help
    return FIELDS[option.kind](
        label=option.title, initial=option.default, required=option.required, help_text=help_text
    )


@contextmanager
def errors_into(form: BaseForm) -> Iterator[None]:
    """Put a service's refusal beside the field that it names, and carry on after the block."""
    try:
        yield
    except InputError as error:
        form.add_error(error.field if error.field in form.fields else None, str(error))
    except ValidationError as error:
        for field, errors in error.update_error_dict({}).items():
            form.add_error(field if field in form.fields else None, ValidationError(errors))


@contextmanager
def errors_as_messages(request: HttpRequest) -> Iterator[None]:
    """The same for a button, whose refusal shows on the next page."""
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
