"""Classifiers to attack."""

from collections.abc import Callable
from pathlib import Path

from attacks.engine.plugins import resolve
from attacks.engine.remote.endpoints import ChatEndpoint, JsonEndpoint, registered_endpoints
from attacks.engine.text.english import DATA
from attacks.engine.victims.base import Victim
from attacks.engine.victims.cnn.victim import Cnn
from attacks.engine.victims.function import DataGlimpse
from attacks.engine.victims.objects import object_victim
from attacks.errors import InputError

BUNDLED = {"imdb-cnn": DATA / "imdb-cnn.safetensors"}


def load_victim(source: object, glimpse: Callable[[], DataGlimpse] = DataGlimpse) -> Victim:
    """`source` is a name or path (see `_named`), an endpoint, a function, a fitted model or a pipeline."""
    # The classes are given by name, because their libraries are slow to import.
    match _named(str(source)) if isinstance(source, str | Path) else source:
        case Victim() as victim:
            return victim
        case ChatEndpoint() as endpoint:
            return resolve("attacks.engine.victims.prompted:PromptedVictim", "victim")(endpoint)
        case JsonEndpoint() as endpoint:
            return resolve("attacks.engine.victims.json_endpoint:JsonVictim", "victim")(endpoint)
        case model:
            return object_victim(model, glimpse)


def _named(spec: str) -> object:
    """A bundled or registered name, a file that `train` wrote, "module:name", or a Hugging Face name or folder."""
    if spec not in BUNDLED and (endpoint := registered_endpoints().get(spec)):
        return endpoint
    path = BUNDLED.get(spec) or Path(spec).expanduser()
    if path.suffix == ".safetensors" or path.is_file():
        try:
            return Cnn.from_bytes(path.read_bytes())
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.", "victim") from error
    if "://" in spec:
        raise InputError("A victim is not given by its address. Register it in ADVSTUDY_ENDPOINTS.", "victim")
    if ":" in spec and not path.is_dir():
        return resolve(spec, "victim")
    return resolve("attacks.engine.victims.huggingface:HuggingFaceVictim", "victim")(spec)
