"""What the victims behind an address have in common."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import orjson

from attacks.engine.remote.endpoints import Endpoint
from attacks.engine.remote.sender import FailedRequest
from attacks.engine.victims.black_box import TRIAL_TEXTS, BlackBox, fingerprint
from attacks.errors import Unusable


class RemoteVictim(BlackBox):
    def __init__(self, endpoint: Endpoint, *identity: object) -> None:
        """`identity` is whatever decides the answers, beside the address and the classes."""
        super().__init__()
        self.name, self.labels, self.query_budget = endpoint.name, endpoint.classes, endpoint.query_budget
        self.fingerprint = fingerprint(orjson.dumps([endpoint.url, endpoint.classes, *identity]))

    @abstractmethod
    def send(self, texts: Sequence[str]) -> list[Any | FailedRequest]:
        """One request for each text."""

    def replies(self, texts: Sequence[str]) -> list[Any | None]:
        """None for a text that was refused. An endpoint that refuses every text must not pass for a robust one."""
        replies = self.send(texts)
        if any(isinstance(reply, FailedRequest) for reply in replies):
            (plain,) = self.send(TRIAL_TEXTS[:1])
            if isinstance(plain, FailedRequest):
                raise Unusable(f"Even for a plain text, the endpoint {self.name} {plain.reason}")
        return [None if isinstance(reply, FailedRequest) else reply for reply in replies]
