"""Waiting out a busy or absent server, whichever client library reports it."""

from collections.abc import Callable
from threading import Event
from typing import Any, TypeVar

import tenacity

from attacks.errors import Unusable

T = TypeVar("T")

FIRST_WAIT = 0.5  # seconds; each later one is twice as long
_LONGEST_WAIT = 30
_LONGEST_WAIT_ASKED = 120
# By name, since a user's function may use any of requests, httpx, urllib and openai, which share no base class.
_LOST = {"TimeoutError", "ConnectionError", "Timeout", "TransportError", "APIConnectionError", "URLError"}


def patiently(call: Callable[[], T], *, who: str, retries: int = 8, abandoned: Event | None = None) -> T:
    """Tries again after 429, 5xx, a time-out or a lost connection, until the retries are spent or nobody waits."""
    abandoned = abandoned or Event()
    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception(_may_pass),
        wait=_seconds_to_wait,
        stop=tenacity.stop_after_attempt(retries + 1) | tenacity.stop_when_event_set(abandoned),
        sleep=tenacity.sleep_using_event(abandoned),
    )
    try:
        return retrying(call)
    except tenacity.RetryError as error:
        last = error.last_attempt.exception()
    # Only its kind is told, and it is not chained, because its message may hold an address or a key.
    cause = f"HTTP {status}" if (status := status_of(last)) else type(last).__name__
    raise Unusable(f"{who} stays down ({cause}, after {retries + 1} tries). Start again when it is back.")


def status_of(error: BaseException | None) -> int | None:
    holder = _response(error)
    status = getattr(holder, "status_code", None) or getattr(holder, "status", None)
    return status if isinstance(status, int) else None


def _response(error: BaseException | None) -> Any:
    response = getattr(error, "response", None)
    return error if response is None else response


def _may_pass(error: BaseException) -> bool:
    if status := status_of(error):
        return status in (408, 429) or status >= 500
    return any(kind.__name__ in _LOST for kind in type(error).__mro__)


def _seconds_to_wait(state: tenacity.RetryCallState) -> float:
    headers = getattr(_response(state.outcome.exception() if state.outcome else None), "headers", None) or {}
    asked = str(headers.get("Retry-After", ""))
    own = tenacity.wait_exponential(FIRST_WAIT, _LONGEST_WAIT)(state) + tenacity.wait_random(0, FIRST_WAIT)(state)
    return max(own, min(int(asked), _LONGEST_WAIT_ASKED)) if asked.isdecimal() else own
