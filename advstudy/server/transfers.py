"""Tells long transfers from short requests, so that their threads can step aside."""

from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any

from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse

from advstudy.server.threads import transferring

FORM_BYTES = 60_000  # the proxy in docker-compose.yml buffers this much of a request, so it cannot hold a thread
SHORT_BYTES = 512 * 1024  # waitress and the proxy both hold this much for a slow reader


def watch_responses(get_response: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if length := response.get("Content-Length"):
            if int(length) > SHORT_BYTES:
                transferring()
        elif isinstance(response, StreamingHttpResponse):
            response.streaming_content = _watched(response.streaming_content)  # type: ignore[arg-type]
        return response

    return middleware


def _watched(blocks: Iterable[bytes]) -> Iterator[bytes]:
    sent = 0
    for block in blocks:
        sent += len(block)
        if sent > SHORT_BYTES:
            transferring()
        yield block


class WatchedBody:
    """A large request's body, which is still arriving while it is read."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def read(self, size: int = -1) -> bytes:
        transferring()
        return self._stream.read(size)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
