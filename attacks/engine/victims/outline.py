"""What can be told of a victim without loading it."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import safetensors

from attacks.engine.gives import Gives
from attacks.engine.needs import Need, transformers
from attacks.engine.remote.endpoints import registered_endpoints
from attacks.engine.victims import BUNDLED


class Outline(NamedTuple):
    """What is unknown keeps its default, which rules nothing out."""

    classes: Sequence[str] = ()
    gives: Gives = Gives.GRADIENTS  # at most
    needs: tuple[Need, ...] = ()


def outline_of(spec: str) -> Outline:
    """For a name that `load_victim` takes."""
    if spec not in BUNDLED and (endpoint := registered_endpoints().get(spec)):
        return Outline(endpoint.classes, Gives.SCORES)
    path = BUNDLED.get(spec) or Path(spec).expanduser()
    if path.suffix == ".safetensors":
        unreadable = (OSError, safetensors.SafetensorError, LookupError, ValueError)  # loading it will say why
        with suppress(*unreadable), safetensors.safe_open(path, "numpy") as file:
            return Outline(json.loads(file.get_tensor("about").tobytes())["labels"])
    elif ":" not in spec and not path.is_file():
        return Outline(needs=(transformers,))
    return Outline()
