"""Any classifier that takes and gives JSON."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import httpx2
import jmespath
import numpy as np

from attacks.engine.remote.endpoints import TEXT, JsonEndpoint
from attacks.engine.remote.sender import FailedRequest, Sender
from attacks.engine.victims.answers import Answer, AnswerReader, plain_answer
from attacks.engine.victims.black_box import TRIAL_TEXTS
from attacks.engine.victims.remote import RemoteVictim
from attacks.errors import Unusable

T = TypeVar("T")


class JsonVictim(RemoteVictim):
    def __init__(self, endpoint: JsonEndpoint) -> None:
        super().__init__(endpoint, endpoint.request, endpoint.answer)
        self._endpoint = endpoint
        self._sender = Sender(endpoint)
        if key := endpoint.key():
            is_bearer = endpoint.key_header.lower() == "authorization"
            self._sender.http.headers[endpoint.key_header] = f"Bearer {key}" if is_bearer else key
        self._reader = self._read(TRIAL_TEXTS, self._learn_form)
        self.gives = self._reader.gives
        self.try_out()

    def ask(self, texts: Sequence[str]) -> np.ndarray:
        return self._read(texts, self._reader.logits)

    def send(self, texts: Sequence[str]) -> list[Any | FailedRequest]:
        return self._sender.send_all(self._post, texts)

    def _post(self, text: str) -> httpx2.Response:
        return self._sender.http.post(self._endpoint.url, json=_filled(self._endpoint.request, text)).raise_for_status()

    def _read(self, texts: Sequence[str], use: Callable[[list[Answer]], T]) -> T:
        replies = self.replies(texts)
        try:
            return use([None if reply is None else self._answer(reply) for reply in replies])
        except (ValueError, TypeError, KeyError) as error:
            problem = self._sender.quote(f"{error} One reply was: {replies[0]}")
        raise Unusable(f"{self._sender.who} has no usable answer at “{self._endpoint.answer}”: {problem}")

    def _answer(self, reply: Any) -> Answer:
        found = jmespath.search(self._endpoint.answer, reply)
        is_probability = isinstance(found, float) and len(self.labels) == 2 and 0 <= found <= 1
        return plain_answer([1 - found, found] if is_probability else found)

    def _learn_form(self, trial: list[Answer]) -> AnswerReader:
        if all(answer is None for answer in trial):
            raise ValueError("nothing is there.")
        return AnswerReader(trial, self.labels)


def _filled(template: Any, text: str) -> Any:
    """The text goes into values that are already parsed, so nothing in it can change the request's shape."""
    match template:
        case str():
            return template.replace(TEXT, text)
        case list():
            return [_filled(item, text) for item in template]
        case dict():
            return {name: _filled(item, text) for name, item in template.items()}
    return template
