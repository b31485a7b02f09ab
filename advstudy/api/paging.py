"""Pages in the order of a key that only grows, so that rows which arrive or go meanwhile shift nothing."""

import time
from typing import Any

from django.db import connection
from django.db.models import Max, Model
from rest_framework import serializers
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from advstudy.api.errors import Refusal
from advstudy.api.inputs import LARGEST_ID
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


class KeyPagination(BasePagination):
    """The cursor is the last row's `cursor_key`, which is its id unless the view says otherwise."""

    def query_fields(self) -> dict[str, serializers.Field]:
        limit = serializers.IntegerField(default=100, min_value=1, max_value=1000, help_text="Rows on a page.")
        return {"cursor": cursor_field(), "limit": limit}

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> Any:
        """The page is still a query set, so that a report can read its own columns from it."""
        key, cursor, limit = view.cursor_key, view.query.get("cursor"), view.query["limit"]
        later = queryset if cursor is None else queryset.filter(**{f"{key}__gt": cursor})
        keys = list(later.order_by(key).values_list(key, flat=True)[: limit + 1])
        self.cursor = keys[:limit][-1] if keys else cursor
        following = replace_query_param(request.get_full_path(), "cursor", self.cursor)
        self.next = public_link(request, following) if len(keys) > limit else None
        return queryset.filter(**{f"{key}__in": keys[:limit]}).order_by(key)

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"next": self.next, "cursor": self.cursor, "results": data})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        keys = {
            "next": {"type": ["string", "null"], "description": "The address of the next page, if there is one yet."},
            "cursor": {"type": ["integer", "null"], "description": "Where this page ends. Keep it to ask for more."},
            "results": schema,
        }
        return {"type": "object", "properties": keys, "required": list(keys)}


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
