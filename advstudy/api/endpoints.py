"""An endpoint is a plain function with one declaration, from which come its URL, its checks and its schema."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partialmethod
from typing import Any, NamedTuple, TypeVar, cast

from django.http import QueryDict
from django.http.response import HttpResponseBase
from django.urls import URLPattern, path
from rest_framework.exceptions import NotFound, PermissionDenied
from rest_framework.parsers import BaseParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from advstudy.accounts.roles import Role
from advstudy.api import json
from advstudy.api.errors import MEANINGS, Refusal
from advstudy.api.inputs import Nothing, read_form, read_json
from advstudy.models import Token

Function = TypeVar("Function", bound=Callable[..., Any])


class Call(NamedTuple):
    request: Request
    token: Token
    query: dict[str, Any]
    body: dict[str, Any]

    def given(self, *filters: str) -> dict[str, Any]:
        """Those of the named filters that the caller used."""
        return {name: self.query[name] for name in filters if name in self.query}


@dataclass(frozen=True)
class Endpoint:
    function: Callable[..., Any]  # takes a Call and the route's parts; its docstring goes into the reference
    section: str
    method: str
    route: str
    role: Role
    query: type[Serializer] = Nothing
    body: type[Serializer] = Nothing
    example: Mapping[str, Any] | None = None  # of a body
    parser: type[BaseParser] = json.Parser
    returns: type[Serializer] | None = None  # with `files`, describes one row of a JSON file
    status: int = 200
    files: Mapping[str, str] = field(default_factory=dict)  # extension -> content type, if it sends a file
    conflicts: bool = False  # whether it may answer 409

    @property
    def takes_body(self) -> bool:
        return self.method in ("post", "patch")

    def respond(self, request: Request, **parts: Any) -> HttpResponseBase:
        token = cast(Token, request.auth)
        if token.role < self.role:
            raise PermissionDenied(MEANINGS[403][1])
        if "extension" in parts and parts["extension"] not in self.files:
            raise NotFound(f"There is no such format. Choose from: {', '.join(self.files)}.")
        call = Call(request, token, read_form(self.query, request.query_params), self._read_body(request))
        result = self.function(call, **parts)
        if self.files:
            return result
        return Response(self.returns(result, context={"request": request}).data if self.returns else None, self.status)

    def _read_body(self, request: Request) -> dict[str, Any]:
        if "Transfer-Encoding" in request.headers and not request.headers.get("Content-Length"):
            raise Refusal(411)  # Django would take it for an empty one
        if request.stream is not None and not json.Negotiation().select_parser(request, [self.parser()]):
            raise Refusal(415, f"Send the body with the Content-Type {self.parser.media_type}.")
        data: Any = request.data
        return read_form(self.body, data) if isinstance(data, QueryDict) else read_json(self.body, data)


class Section:
    """Declares endpoints. Reading needs a reader and all else a researcher, unless `role` says otherwise."""

    def __init__(self, title: str) -> None:
        self.title = title
        self.endpoints: list[Endpoint] = []

    def _declare(self, method: str, route: str, **details: Any) -> Callable[[Function], Function]:
        def register(function: Function) -> Function:
            self.endpoints.append(Endpoint(function, self.title, method, route, **details))
            return function

        return register

    get = partialmethod(_declare, "get", role=Role.READER)
    post = partialmethod(_declare, "post", role=Role.RESEARCHER)
    patch = partialmethod(_declare, "patch", role=Role.RESEARCHER)
    delete = partialmethod(_declare, "delete", role=Role.RESEARCHER, status=204)


class Resource(APIView):
    """The endpoints at one address."""

    endpoints: dict[str, Endpoint] = {}

    def _respond(self, request: Request, **parts: Any) -> HttpResponseBase:
        return self.endpoints[str(request.method).lower()].respond(request, **parts)

    get = post = patch = delete = _respond


def routes(endpoints: Iterable[Endpoint]) -> list[URLPattern]:
    """Each is named after its first function."""
    by_route: dict[str, list[Endpoint]] = {}
    for endpoint in endpoints:
        by_route.setdefault(endpoint.route, []).append(endpoint)
    return [path(route, _view(group), name=group[0].function.__name__) for route, group in by_route.items()]


def _view(endpoints: list[Endpoint]) -> Callable[..., HttpResponseBase]:
    by_method = {endpoint.method: endpoint for endpoint in endpoints}
    parsers = list(dict.fromkeys(endpoint.parser for endpoint in endpoints if endpoint.takes_body)) or [json.Parser]
    return Resource.as_view(endpoints=by_method, http_method_names=list(by_method), parser_classes=parsers)
