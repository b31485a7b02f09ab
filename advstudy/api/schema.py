"""The OpenAPI schema, read off the endpoints' declarations."""

from inspect import getdoc
from typing import Any, cast

from drf_spectacular.extensions import (
    OpenApiAuthenticationExtension,
    OpenApiSerializerExtension,
    OpenApiSerializerFieldExtension,
)
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import append_meta, resolve_type_hint
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiExample, OpenApiParameter, OpenApiResponse

from advstudy.accounts.roles import Role
from advstudy.api.access import TokenAuthentication
from advstudy.api.endpoints import Endpoint, Resource
from advstudy.api.errors import MEANINGS, Error
from advstudy.api.inputs import Nothing
from advstudy.api.outputs import AsIs, Shaped, as_is

ErrorSerializer = as_is(Error)


class EndpointSchema(AutoSchema):
    @property
    def endpoint(self) -> Endpoint:
        return cast(Resource, self.view).endpoints[self.method.lower()]

    def get_operation_id(self) -> str:
        return self.endpoint.function.__name__

    def get_tags(self) -> list[str]:
        return [self.endpoint.section]

    def get_summary(self) -> str:
        return str(getdoc(self.endpoint.function)).partition("\n")[0].removesuffix(".")

    def get_description(self) -> str:  # type: ignore[override]
        details = str(getdoc(self.endpoint.function)).partition("\n")[2]
        return (details + ("\n\nFor researchers." if self.endpoint.role > Role.READER else "")).strip()

    def get_override_parameters(self) -> list[Any]:
        parameters: list[Any] = [] if self.endpoint.query is Nothing else [self.endpoint.query]
        if "<int:pk>" in self.endpoint.route:
            parameters.append(OpenApiParameter("id", int, "path"))
        if "extension>" in self.endpoint.route:
            parameters.append(OpenApiParameter("extension", str, "path", enum=list(self.endpoint.files)))
        return [*parameters, OpenApiParameter("Retry-After", int, "header", response=[429])]

    def get_request_serializer(self) -> Any:
        return None if self.endpoint.body is Nothing else self.endpoint.body

    def get_examples(self) -> list[OpenApiExample]:
        example = self.endpoint.example
        return [OpenApiExample("Usual", dict(example), request_only=True)] if example else []

    def get_response_serializers(self) -> Any:
        endpoint = self.endpoint
        errors = {
            403: endpoint.role > Role.READER,
            404: "<" in endpoint.route,
            409: endpoint.conflicts,
            **dict.fromkeys([411, 413, 415], endpoint.takes_body),
            **dict.fromkeys([400, 401, 429, 503], True),
        }
        return self._successes() | {
            status: OpenApiResponse(ErrorSerializer, MEANINGS[status][1]) for status in sorted(errors) if errors[status]
        }

    def _successes(self) -> dict[Any, OpenApiResponse]:
        endpoint = self.endpoint
        if not endpoint.files:
            meaning = "The job, which may be done already." if endpoint.status == 202 else "Done."
            return {endpoint.status: OpenApiResponse(endpoint.returns, meaning)}
        bodies: dict[str, Any] = {kind.partition(";")[0]: OpenApiTypes.BINARY for kind in endpoint.files.values()}
        if endpoint.returns:
            bodies["application/json"] = endpoint.returns(many=True)
        return {(200, kind): OpenApiResponse(body, "The file.") for kind, body in bodies.items()}

    def _is_list_view(self, serializer: Any = None) -> bool:
        """The library would guess from the address, and wrap a page in an array."""
        return getattr(serializer, "many", False)


class AsIsSchema(OpenApiSerializerExtension):
    target_class = AsIs
    match_subclasses = True

    def map_serializer(self, auto_schema: AutoSchema, direction: str) -> Any:
        return resolve_type_hint(self.target.shape)


class ShapedSchema(OpenApiSerializerFieldExtension):
    target_class = Shaped

    def map_serializer_field(self, auto_schema: AutoSchema, direction: str) -> Any:
        return resolve_type_hint(self.target.shape)


class TokenScheme(OpenApiAuthenticationExtension):
    target_class = TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "Make a token in the dashboard, under API."}


def make_exact(result: Any, **context: Any) -> Any:
    """A hook: an object has only the keys that it lists, and null is spelt as in OpenAPI 3.1 inside type hints too."""
    if isinstance(result, list):
        return [make_exact(inner) for inner in result]
    if not isinstance(result, dict):
        return result
    exact = {key: make_exact(inner) for key, inner in result.items()}
    if "type" in exact and "properties" in exact:
        exact["additionalProperties"] = False
    if exact.get("nullable") and "enum" in exact:
        exact["enum"].append(None)
    return append_meta(exact, {}) if exact.get("nullable") else exact
