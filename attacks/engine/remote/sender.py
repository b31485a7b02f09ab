"""What all requests to an endpoint share: its rate, its retries, and errors that never hold its key."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from threading import Event
from typing import Any, NamedTuple, TypeVar

import httpx2

from attacks.engine.remote.endpoints import Endpoint
from attacks.engine.remote.pace import book_turn
from attacks.engine.remote.retries import patiently, status_of
from attacks.errors import Unusable

T = TypeVar("T")

_BAD_REQUEST = (400, 413, 422)  # as for a text that is too long, or that a filter stops
_BAD_KEY = (401, 403)
_QUOTED = 300  # characters of a server's complaint


class FailedRequest(NamedTuple):
    """The server would not take this one request. It may take others."""

    reason: str


class Sender:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.who = f"The endpoint {endpoint.name}"
        # A redirect would carry the texts, and perhaps the key, to an address that nobody registered.
        self.http = httpx2.Client(timeout=endpoint.timeout, follow_redirects=False)

    def send_all(self, send: Callable[[T], httpx2.Response], requests: Sequence[T]) -> list[Any | FailedRequest]:
        """The JSON of each reply, in order. The first request that fails for good ends them all, with Unusable."""
        abandoned = Event()

        def attempt(request: T) -> httpx2.Response | None:
            if abandoned.is_set() or abandoned.wait(book_turn(self.endpoint) - time.time()):
                return None
            return send(request)

        with ThreadPoolExecutor(self.endpoint.concurrency) as pool:
            try:
                futures = [pool.submit(self._reply, attempt, request, abandoned) for request in requests]
                for future in as_completed(futures):
                    future.result()
            finally:
                abandoned.set()
        return [future.result() for future in futures]

    def quote(self, text: str) -> str:
        """The start of what a server said, fit for a message."""
        key = self.endpoint.key()
        return " ".join((text.replace(key, "…") if key else text).split())[:_QUOTED]

    def _reply(
        self, attempt: Callable[[T], httpx2.Response | None], request: T, abandoned: Event
    ) -> Any | FailedRequest:
        try:
            response = patiently(
                lambda: attempt(request), who=self.who, retries=self.endpoint.retries, abandoned=abandoned
            )
            return response and response.json()
        except Unusable:
            raise
        except Exception as error:
            status, problem = status_of(error), self._describe(error)
        if status in _BAD_REQUEST:
            return FailedRequest(problem)
        raise Unusable(f"{self.who} {problem}")  # unchained: the client's own error quotes the server in full

    def _describe(self, error: Any) -> str:
        status = status_of(error)
        if status is None:
            return f"gave no reply in JSON ({type(error).__name__})."
        if status in _BAD_KEY:  # such a reply often quotes part of the key
            return f"refused the key (HTTP {status}). Check key_variable, and the variable that it names."
        return f"answered HTTP {status}: {self.quote(error.response.text)}"
