"""The endpoints that a server's owner registers in a TOML file. Importing this loads no client."""

import os
import re
import tomllib
from dataclasses import MISSING, dataclass, field, fields
from pathlib import Path
from typing import Any, get_origin
from urllib.parse import urlsplit

from attacks.errors import InputError

TEXT = "{text}"  # where a prompt or a request takes the text


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    """It holds the name of its key's variable and never the key, so it is safe to print."""

    name: str = "endpoint"
    url: str
    key_variable: str = ""
    classes: list[str] = field(default_factory=list)  # with these it is a victim
    query_budget: int = 300  # for each text, where a run sets none
    requests_per_minute: float = 300
    concurrency: int = 8
    timeout: float = 60
    retries: int = 8

    def __post_init__(self) -> None:
        for each in fields(self):
            kind: Any = get_origin(each.type) or each.type
            is_right = isinstance(getattr(self, each.name), int | float if kind is float else kind)
            self._require(is_right, f"{each.name} must be of the type {kind.__name__}")
        for name in ("query_budget", "requests_per_minute", "concurrency", "timeout"):
            self._require(getattr(self, name) > 0, f"{name} must be above 0")
        self._require(re.match(r"https?://[^/?#\s]\S*$", self.url), "url must begin with http:// or https://")
        self._require("@" not in urlsplit(self.url).netloc, "url may hold no password: use key_variable")
        self._require(
            re.fullmatch(r"([A-Z_][A-Z\d_]*)?", self.key_variable),
            "key_variable must be the name of an environment variable, in capitals, and not the key itself",
        )
        names = {name.strip().casefold() for name in self.classes if isinstance(name, str)} - {""}
        self._require(len(names) == len(self.classes) != 1, "classes must be two or more different names")

    def key(self) -> str:
        if not self.key_variable:
            return ""
        key = os.environ.get(self.key_variable, "").strip()
        self._require(re.fullmatch(r"[!-~]+", key), "the variable that key_variable names is not set to a key")
        return key

    def _require(self, holds: object, rule: str) -> None:
        if not holds:
            raise InputError(f"In the endpoint {self.name}, {rule}.", "victim")


@dataclass(frozen=True, kw_only=True)
class ChatEndpoint(Endpoint):
    """A model behind OpenAI's protocol. `url` is the base, as in https://api.openai.com/v1."""

    model: str
    prompt: str = ""
    system: str = ""
    log_probabilities: bool = True  # used where the server offers them
    parameters: dict[str, Any] = field(default_factory=dict)  # added to every request

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.prompt or self.classes:
            self._require(self.classes and TEXT in self.prompt, f"a victim needs classes, and a prompt with {TEXT}")


@dataclass(frozen=True, kw_only=True)
class JsonEndpoint(Endpoint):
    """A classifier that takes one text in each POST."""

    request: dict[str, Any]
    answer: str = "@"  # where the reply has the class or the scores, in JMESPath
    key_header: str = "Authorization"

    def __post_init__(self) -> None:
        super().__post_init__()
        self._require(self.classes and TEXT in str(self.request), f"a victim needs classes, and a request with {TEXT}")


def registered_endpoints() -> dict[str, Endpoint]:
    """Those in the file that ADVSTUDY_ENDPOINTS names."""
    if not (path := os.environ.get("ADVSTUDY_ENDPOINTS")):
        return {}
    try:
        tables = tomllib.loads(Path(path).expanduser().read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the file that ADVSTUDY_ENDPOINTS names: {error}.", "victim") from error
    return {name: _endpoint(name, table) for name, table in tables.items()}


def _endpoint(name: str, table: object) -> Endpoint:
    if not isinstance(table, dict):
        raise InputError(f"In the file of endpoints, {name} must stand under a heading such as [my-model].", "victim")
    kind = JsonEndpoint if "request" in table else ChatEndpoint
    settings = {each.name: each for each in fields(kind) if each.name != "name"}
    if unknown := sorted(table.keys() - settings):
        raise InputError(f"The endpoint {name} takes no {unknown[0]}. It takes: {', '.join(settings)}.", "victim")
    for each in settings.values():
        if each.name not in table and each.default is each.default_factory is MISSING:
            raise InputError(f"The endpoint {name} needs a {each.name}.", "victim")
    return kind(name=name, **table)
