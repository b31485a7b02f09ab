"""What can be told of a victim without loading it."""

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import safetensors

from attacks.engine.gives import Gives
from attacks.engine.language.hub import kept_config
from attacks.engine.needs import Need, transformers
from attacks.engine.remote.endpoints import Endpoint
from attacks.engine.victims import locate, names_a_module
from attacks.engine.victims.black_box import fingerprint
from attacks.errors import InputError

# Loading the victim will say what is wrong.
_UNREADABLE = (OSError, safetensors.SafetensorError, LookupError, ValueError, TypeError, AttributeError)


class Outline(NamedTuple):
    """What is unknown keeps its default, which rules nothing out."""

    classes: Sequence[str] = ()
    gives: Gives = Gives.GRADIENTS  # at most
    surely_gives: Gives = Gives.LABELS
    needs: tuple[Need, ...] = ()
    stamp: str = ""  # for one that only loading can tell about: what was learned holds while this stays the same


def outline_of(spec: str) -> Outline:
    """For a name that `load_victim` takes. It reads only local files, and runs none of the victim's code."""
    match locate(spec):
        case Endpoint() as endpoint:
            return Outline(endpoint.classes, Gives.SCORES, stamp=_stamp(endpoint))
        case Path() as path:
            with suppress(*_UNREADABLE), safetensors.safe_open(path, "numpy") as file:
                return Outline(json.loads(file.get_tensor("about").tobytes())["labels"], surely_gives=Gives.GRADIENTS)
            return Outline()
    if names_a_module(spec):
        return Outline(stamp=_stamp(spec, _changed_at(spec.partition(":")[0])))
    is_folder = Path(spec).expanduser().is_dir()
    stamp = "" if is_folder else _stamp(spec)
    return Outline(_classes_in_config(spec), surely_gives=Gives.SCORES, needs=(transformers,), stamp=stamp)


def _classes_in_config(name: str) -> list[str]:
    with suppress(*_UNREADABLE, InputError):
        config = json.loads(kept_config(name).read_bytes())
        if names := config.get("id2label"):
            return [str(names[number]) for number in sorted(names, key=int)]
        if any(kind.endswith("ForSequenceClassification") for kind in config["architectures"]):
            return [f"LABEL_{number}" for number in range(config.get("num_labels", 2))]  # as transformers names them
    return []


@cache  # as the module is, by a process that has imported it
def _changed_at(module: str) -> float | None:
    """Finds its file package by package, since `find_spec` would import those above it."""
    top, *inner = module.split(".")
    with suppress(*_UNREADABLE, ImportError):
        found = find_spec(top)
        for name in inner:
            found = found and PathFinder.find_spec(name, found.submodule_search_locations or [])
        if found and found.origin:
            return Path(found.origin).stat().st_mtime
    return None


def _stamp(*facts: object) -> str:
    return fingerprint(repr(facts).encode())
