"""Classifiers to attack."""

from pathlib import Path

from attacks.engine.plugins import resolve
from attacks.engine.text.english import DATA
from attacks.engine.victims.base import Victim
from attacks.engine.victims.cnn.victim import Cnn
from attacks.engine.victims.function import FunctionVictim
from attacks.errors import InputError

BUNDLED = {"imdb-cnn": DATA / "imdb-cnn.safetensors"}


def load_victim(spec: str) -> Victim:
    """A bundled name, a file that `train` wrote, "package.module:name", or a Hugging Face name or folder."""
    path = BUNDLED.get(spec) or Path(spec).expanduser()
    if path.suffix == ".safetensors" or path.is_file():
        try:
            return Cnn.from_bytes(path.read_bytes())
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.", "victim") from error
    if ":" in spec and not path.is_dir():
        found = resolve(spec, "victim")
        return found if isinstance(found, Victim) else FunctionVictim(found)
    return resolve("attacks.engine.victims.huggingface:HuggingFaceVictim", "victim")(spec)
