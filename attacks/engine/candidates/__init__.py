"""Sources of edits."""

import inspect
from functools import lru_cache
from pathlib import Path

from attacks.engine.candidates.base import EditSource, Lexicon, Respelling, Source
from attacks.engine.candidates.nearest import NearestLexicon
from attacks.engine.candidates.table import TableLexicon
from attacks.engine.plugins import resolve
from attacks.engine.presets import EDITS, LEXICONS, SYNONYMS
from attacks.engine.victims.base import Victim
from attacks.errors import InputError


def load_source(spec: str, lexicon: Lexicon) -> Source:
    """A kind of edit, by its name or as "module:Class"."""
    if spec == SYNONYMS:
        return lexicon
    found = resolve(EDITS[spec].path if spec in EDITS else spec, "edits")
    if not isinstance(found, type) or not issubclass(found, Respelling | EditSource) or inspect.isabstract(found):
        raise InputError(f"{spec} should be an EditSource with `edits`, or a Respelling with `spellings`.", "edits")
    return found()


def load_lexicon(spec: str, victim: Victim) -> Lexicon:
    """A registered name, a JSON table of neighbours, or a file of word vectors."""
    if spec in LEXICONS:
        return resolve(LEXICONS[spec].path, "lexicon").create(victim)
    path = Path(spec).expanduser()
    if not path.is_file():
        raise InputError(f'"{spec}" is neither a file nor one of the lexicons: {", ".join(LEXICONS)}.', "lexicon")
    try:
        return _read(path, path.stat().st_mtime_ns)
    except InputError as error:
        raise InputError(str(error), "lexicon") from error


@lru_cache(maxsize=2)
def _read(path: Path, version: int) -> Lexicon:
    """Several runs often share one large file."""
    return TableLexicon.from_file(path) if path.suffix.lower() == ".json" else NearestLexicon.from_file(path)
