from collections.abc import Iterable

from django import template
from django.urls import reverse
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from attacks.engine.edits import Edit, find_edits, pieces
from attacks.engine.words import readable
from attacks.models import Example

register = template.Library()
register.filter(readable)


@register.simple_tag(takes_context=True)
def section_link(context: template.RequestContext, name: str, title: str) -> SafeString:
    url = reverse(f"dashboard:{name}")
    current = mark_safe(' aria-current="page"') if context.request.path.startswith(url) else ""
    return format_html('<a href="{}"{}>{}</a>', url, current, title)


@register.filter
def percent(share: float | None, digits: int = 1) -> str:
    return "–" if share is None else f"{share:.{digits}%}"


@register.filter
def figure(value: float | None, digits: int = 2) -> str:
    return "–" if value is None else f"{value:,.{digits}f}"


@register.simple_tag
def with_edits(original: str, edits: Iterable[Edit]) -> SafeString:
    """One text that shows both versions: old words struck out, new ones beside them."""
    return mark_safe(
        "".join(
            format_html("<del>{}</del><ins>{}</ins>", old, new) if changed else escape(old)
            for old, new, changed in pieces(original, edits)
        )
    )


@register.simple_tag
def example_text(example: Example) -> SafeString:
    original = readable(example.original)
    return with_edits(original, find_edits(original, readable(example.adversarial)) if example.edit_rows else [])
