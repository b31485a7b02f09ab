"""What every view set and every model's serializer starts from."""

from collections.abc import Mapping
from typing import Any

from django.http import QueryDict
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Field, ModelSerializer, Serializer
from rest_framework.viewsets import GenericViewSet

from advstudy.api.errors import Refusal
from advstudy.api.filters import StrictFilterBackend
from advstudy.api.inputs import read_form, read_json
from advstudy.api.paging import KeyPagination
from advstudy.downloads import require_format
from attacks.formats.writers import FORMATS

ROW_FORMATS = {extension: format.content_type for extension, format in FORMATS.items()}


class StrictViewSet(GenericViewSet):
    """Checks the query and the body before any action runs, and leaves them in `self.query` and `self.body`."""

    # By action. One that is not named takes nothing, except that `list` takes its filters and a page.
    query_serializers: Mapping[str, type[Serializer]] = {}
    body_serializers: Mapping[str, type[Serializer]] = {}
    formats = ROW_FORMATS  # extension -> content type, for addresses that end in <extension>
    cursor_key = "pk"

    http_method_names = ["get", "post", "patch", "delete"]
    lookup_value_converter = "int"
    filter_backends = [StrictFilterBackend]
    pagination_class = KeyPagination

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if request.method not in self.allowed_methods:
            return
        if "extension" in kwargs:
            require_format(kwargs["extension"], self.formats)
        self.query = read_form(self.get_query_serializer(), request.query_params)
        self.body = self._read_body(request)

    def get_query_serializer(self) -> Serializer:
        serializer = self.query_serializers.get(self.action, Serializer)()
        if self.action == "list":
            serializer.fields.update(KeyPagination().query_fields() | StrictFilterBackend().query_fields(self))
        return serializer

    def respond(self, instance: object, status: int = 200) -> Response:
        return Response(self.get_serializer(instance).data, status)

    def _read_body(self, request: Request) -> dict[str, Any]:
        if "Transfer-Encoding" in request.headers and not request.headers.get("Content-Length"):
            raise Refusal(411)  # Django would take it for an empty one
        parsers = self.get_parsers()
        if request.stream is not None and not self.get_content_negotiator().select_parser(request, parsers):
            raise Refusal(415, f"Send the body with the Content-Type {parsers[0].media_type}.")
        serializer = self.body_serializers.get(self.action, Serializer)()
        data: Any = request.data
        return read_form(serializer, data) if isinstance(data, QueryDict) else read_json(serializer, data)


class ReadOnlySerializer(ModelSerializer):
    def get_fields(self) -> dict[str, Field]:
        """Every field is always there, which the schema learns from its being read-only."""
        fields = super().get_fields()
        for field in fields.values():
            field.read_only = True
        return fields
