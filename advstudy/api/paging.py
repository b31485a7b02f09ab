"""Pages in the order of a key that only grows, so that rows which arrive or go meanwhile shift nothing."""

import time
from collections.abc import Callable, Iterable
from typing import Any

from django.db import connection
from django.db.models import Max, Model, QuerySet
from rest_framework import serializers
from rest_framework.utils.urls import replace_query_param

from advstudy.api.endpoints import Call
from advstudy.api.errors import Refusal
from advstudy.api.inputs import LARGEST_ID
from advstudy.api.outputs import name_of
from annotation.views.links import public_link

LONGEST_WAIT_FOR_WRITERS = 5.0

_WRITERS = """
    SELECT virtualtransaction FROM pg_locks
    WHERE relation = %s::regclass AND mode = 'RowExclusiveLock' AND granted AND pid <> pg_backend_pid()
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
"""


def cursor_field() -> serializers.IntegerField:
    return serializers.IntegerField(
        required=False, min_value=0, max_value=LARGEST_ID, help_text="Go on after the page that gave this cursor."
    )


class PageQuery(serializers.Serializer):
    cursor = cursor_field()
    limit = serializers.IntegerField(default=100, min_value=1, max_value=1000, help_text="Rows on a page.")


class Page(serializers.Serializer):
    next = serializers.CharField(allow_null=True, help_text="The address of the next page, if there is one yet.")
    cursor = serializers.IntegerField(allow_null=True, help_text="Where this page ends. Keep it to ask for more later.")


def page_of(row: type[serializers.Serializer]) -> type[Page]:
    return type(f"{name_of(row)}Page", (Page,), {"results": row(many=True)})


def paginate(
    call: Call, rows: QuerySet, *, key: str = "pk", load: Callable[[QuerySet], Iterable[Any]] = list
) -> dict[str, Any]:
    """`load` turns the page's share of `rows` into results."""
    cursor, limit = call.query.get("cursor"), call.query["limit"]
    later = rows if cursor is None else rows.filter(**{f"{key}__gt": cursor})
    keys = list(later.order_by(key).values_list(key, flat=True)[: limit + 1])
    if not keys:
        return {"next": None, "cursor": cursor, "results": []}
    cursor = keys[:limit][-1]
    following = public_link(call.request, replace_query_param(call.request.get_full_path(), "cursor", cursor))
    results = load(rows.filter(**{f"{key}__in": keys[:limit]}).order_by(key))
    return {"next": following if len(keys) > limit else None, "cursor": cursor, "results": results}


def last_settled_id(model: type[Model]) -> int:
    """An id below which no row can still appear.

    SQLite has one writer at a time. PostgreSQL gives ids out before the commit, so row 11 may show before row 10, and
    a cursor would pass 10 for good. Whoever holds such an id has locked the table for writing already, so it is enough
    to outwait the writers of this moment. They do not wait for us.
    """
    last = model._default_manager.aggregate(last=Max("pk", default=0))["last"]
    if connection.vendor == "postgresql":
        deadline = time.monotonic() + LONGEST_WAIT_FOR_WRITERS
        writers = _writers(model)
        while writers:
            if time.monotonic() > deadline:
                raise Refusal(503)
            time.sleep(0.005)
            writers &= _writers(model)
    return last


def _writers(model: type[Model]) -> set[tuple[str]]:
    with connection.cursor() as cursor:
        cursor.execute(_WRITERS, [model._meta.db_table])
        return set(cursor.fetchall())
