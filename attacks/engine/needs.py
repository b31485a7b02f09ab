"""What parts of an attack need to have been installed or fetched. Each refuses if it is missing, and loads nothing."""

import os
import sys
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from pathlib import Path

from attacks.engine.resources import resource_path, resource_place
from attacks.errors import InputError

Need = Callable[[], object]

NO_TRANSFORMERS = (
    "Hugging Face models need an optional extra. In advstudy's environment, run: pip install 'transformers>=5'"
)
NO_NLTK_DATA = "The entity constraints need NLTK's data. Run: advstudy fetch nltk"


def transformers() -> None:
    if find_spec("transformers") is None:
        raise InputError(NO_TRANSFORMERS)


def fetched(name: str) -> Need:
    return lambda: resource_path(name)


def nltk_data() -> None:
    """NLTK also looks in places of its own, and takes too long to import to be asked."""
    roots = [
        Path.home(),
        *(Path(top, sub) for top in (sys.prefix, "/usr", "/usr/local") for sub in ("", "share", "lib")),
    ]
    places = [resource_place("nltk"), *(root / "nltk_data" for root in roots)]
    if not os.environ.get("NLTK_DATA") and not any(place.is_dir() for place in places):
        raise InputError(NO_NLTK_DATA)


def require(needs: Iterable[Need], *, name: str, field: str) -> None:
    """Refuses the part called `name`, and blames the option that chose it."""
    for need in needs:
        try:
            need()
        except InputError as error:
            raise InputError(f"{name} cannot run here. {error}", field) from error
