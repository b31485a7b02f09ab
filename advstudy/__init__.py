"""The doors onto `attacks` and `annotation`: the dashboard, the API, and for notebooks `attack` and `analyze`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from advstudy.notebook.analysis import analyze
    from advstudy.notebook.attacking import attack
    from attacks.engine.remote.endpoints import ChatEndpoint, JsonEndpoint
    from attacks.errors import InputError

__all__ = ["ChatEndpoint", "InputError", "JsonEndpoint", "analyze", "attack"]

# Every command and server imports this package, and most need none of these.
_MODULES = {
    "analyze": "advstudy.notebook.analysis",
    "attack": "advstudy.notebook.attacking",
    "ChatEndpoint": "attacks.engine.remote.endpoints",
    "JsonEndpoint": "attacks.engine.remote.endpoints",
    "InputError": "attacks.errors",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'advstudy' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return [*globals(), *_MODULES]
