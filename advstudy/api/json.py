"""JSON in and out through orjson, as in the exports, so that a page and a file spell every value alike."""

from collections.abc import Iterable
from typing import Any

import orjson
from rest_framework.exceptions import ParseError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from attacks.formats import limits

MOST_ENTRIES = limits.CLASSES  # the longest list that any endpoint has a use for


def dumps(data: object) -> bytes:
    return orjson.dumps(data, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE)


class OrjsonRenderer(BaseRenderer):
    media_type = "application/json"
    format = "json"
    charset = None

    def render(self, data: Any, accepted_media_type: Any = None, renderer_context: Any = None) -> bytes:
        return b"" if data is None else dumps(data)


class OrjsonParser(BaseParser):
    media_type = "application/json"

    def parse(self, stream: Any, media_type: Any = None, parser_context: Any = None) -> dict[str, Any]:
        try:
            body = orjson.loads(stream.body)  # Django refuses one past DATA_UPLOAD_MAX_MEMORY_SIZE
        except orjson.JSONDecodeError as error:
            raise ParseError(f"The body is not valid JSON: {error}.") from None
        if not isinstance(body, dict):
            raise ParseError("The body must be a JSON object.")
        _check_storable(body, limits.NESTING)
        return body


class AlwaysJson(DefaultContentNegotiation):
    """The address alone says what comes back, so no Accept header is refused."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        return OrjsonRenderer(), OrjsonRenderer.media_type


def _check_storable(value: object, levels_left: int) -> None:
    if isinstance(value, str) and "\0" in value:
        raise ParseError("The body holds a NUL character.")
    if isinstance(value, dict | list):
        if not levels_left:
            raise ParseError(f"The body is nested more than {limits.NESTING} deep.")
        if len(value) > MOST_ENTRIES:
            raise ParseError(f"The body has a list or an object of more than {MOST_ENTRIES:,} entries.")
        for inner in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_storable(inner, levels_left - 1)
