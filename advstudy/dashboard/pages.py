"""What many of the dashboard's pages do alike."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from attacks.errors import InputError

PAGE_SIZE = 20
STUDIES_STAY = "Launched studies keep their own copies and all their answers."


def page_of(request: HttpRequest, rows: Any, size: int = PAGE_SIZE) -> Page:
    return Paginator(rows, size).get_page(request.GET.get("page"))


def confirm_deletion(
    request: HttpRequest, row: Any, delete: Callable[[Any], None], *, consequence: str, back: str, then: str
) -> HttpResponse:
    """Asks first. `back` is the address for those who think better of it, and `then` names the list to go on to."""
    if request.method != "POST":
        return render(request, "dashboard/confirm_delete.html", {"name": row, "consequence": consequence, "back": back})
    try:
        delete(row)
        messages.success(request, f"Deleted {row}.")
    except InputError as error:
        messages.error(request, str(error))
    return redirect(then)
