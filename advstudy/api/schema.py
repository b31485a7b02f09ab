"""What the OpenAPI schema says of every endpoint, so that a view set need only add what is its own."""

import re
from inspect import getdoc
from typing import Any, is_typeddict

from drf_spectacular.extensions import OpenApiAuthenticationExtension, OpenApiSerializerExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import append_meta, resolve_type_hint
from drf_spectacular.utils import OpenApiExample, OpenApiParameter

from advstudy.api.access import TokenAuthentication
from advstudy.api.errors import MEANINGS, Error
from annotation.reports.rows import ItemRow

_VERBS = {"retrieve": "read", "create": "create", "partial_update": "edit", "destroy": "delete"}
_SUCCESSES = {202: "The job, which may be done already."}
_OPEN_ROWS = (ItemRow,)  # which gain keys for a study's own questions and metrics
_FILE = {"type": "string", "format": "binary"}
ROWS = {"type": "array", "items": {"type": "object"}}  # the response of a table's file, as JSON


class StrictSchema(AutoSchema):
    """Describes the actions of a `StrictViewSet`."""

    view: Any

    def get_operation_id(self) -> str:
        """As in list_runs, read_run, cancel_run, read_plan and export_table."""
        action, noun = self.view.action, self.view.basename
        if action in ("list", "export"):
            return f"{action}_{re.sub('y$', 'ie', noun)}s"
        if self.method == "GET" and action not in _VERBS:
            return f"{'export' if '.' in self.path else 'read'}_{action}"
        return f"{_VERBS.get(action, action)}_{noun}"

    def get_summary(self) -> str:
        """The first line of the action's docstring. Failing that, its id in words."""
        docstring = getdoc(getattr(self.view, self.view.action))
        return (docstring or self.get_operation_id().replace("_", " ").capitalize()).split("\n")[0].removesuffix(".")

    def get_description(self) -> str:  # type: ignore[override]
        details = str(super().get_description()).removeprefix(f"{self.get_summary()}.")
        return (details + ("\n\nFor researchers." if self._needs_researcher() else "")).strip()

    def get_override_parameters(self) -> list[Any]:
        query = self.view.get_query_serializer()
        extension = OpenApiParameter("extension", str, "path", enum=list(self.view.formats))
        return ([query] if query.fields else []) + ([extension] if "{extension}" in self.path else [])

    def get_filter_backends(self) -> list[Any]:
        return []  # the query's serializer has their fields

    def get_request_serializer(self) -> Any:
        return self.view.body_serializers.get(self.view.action)

    def get_paginated_name(self, serializer_name: str) -> str:
        return f"{serializer_name}Page"

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        operation: Any = super().get_operation(*args, **kwargs)
        responses = operation["responses"]
        if "{extension}" in self.path:
            files = {kind.partition(";")[0]: {"schema": _FILE} for kind in self.view.formats.values()}
            if rows := responses["200"].get("content", {}).get("application/json"):
                rows["schema"]["items"]["additionalProperties"] = True  # a file may add columns, as for each metric
            responses["200"]["content"] = files | responses["200"].get("content", {})
        error = {"application/json": {"schema": self.resolve_serializer(Error, "response").ref}}  # type: ignore[arg-type]
        responses |= {str(status): {"content": error} for status in self._usual_errors()}
        responses["429"]["headers"] = {"Retry-After": {"schema": {"type": "integer"}}}
        for status in map(int, responses):
            meaning = MEANINGS[status][1] if status in MEANINGS else _SUCCESSES.get(status, "Done.")
            responses[str(status)]["description"] = meaning
        return operation

    def _usual_errors(self) -> list[int]:
        possible = {403: self._needs_researcher(), 404: "{" in self.path}
        possible |= dict.fromkeys([411, 413, 415], self.method in ("POST", "PATCH"))
        return [400, 401, 429, 503, *(status for status in possible if possible[status])]

    def _needs_researcher(self) -> bool:
        return any(self.method not in permission.open_to_readers for permission in self.view.get_permissions())


class TypedDictSchema(OpenApiSerializerExtension):
    """Lets a TypedDict stand for a serializer in `responses`, for what a service gives ready for JSON."""

    target_class = dict

    @classmethod
    def _matches(cls, instance: Any) -> bool:
        return is_typeddict(instance)

    def get_name(self, auto_schema: AutoSchema, direction: str) -> str:
        return self.target.__name__

    def map_serializer(self, auto_schema: AutoSchema, direction: str) -> Any:
        return resolve_type_hint(self.target) | {"additionalProperties": self.target in _OPEN_ROWS}


class TokenScheme(OpenApiAuthenticationExtension):
    target_class = TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "Make a token in the dashboard, under API."}


def example_body(**body: Any) -> list[OpenApiExample]:
    return [OpenApiExample("Usual", body, request_only=True)]


def make_exact(result: Any, **context: Any) -> Any:
    """A hook: objects are closed unless marked as open, and null is spelt as in OpenAPI 3.1 inside type hints too."""
    if isinstance(result, list):
        return [make_exact(inner) for inner in result]
    if not isinstance(result, dict):
        return result
    exact = {key: make_exact(inner) for key, inner in result.items()}
    if "type" in exact and "properties" in exact:
        exact.setdefault("additionalProperties", False)
    if exact.get("nullable") and "enum" in exact:
        exact["enum"].append(None)
    return append_meta(exact, {}) if exact.get("nullable") else exact
