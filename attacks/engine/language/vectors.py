"""Word vectors, read from the text format that GloVe, word2vec and fastText share."""

import gzip
import zlib
from collections.abc import Container, Sequence
from pathlib import Path

import numpy as np

from attacks.engine.text.words import fold
from attacks.errors import InputError


class WordVectors:
    def __init__(self, words: Sequence[str], matrix: np.ndarray) -> None:
        self.words = words
        self.matrix = matrix  # [words, dimensions]
        self.rows = {word: row for row, word in enumerate(words)}

    def embed(self, words: Sequence[str]) -> np.ndarray:
        """One row for each word, of zeros if the word is unknown."""
        rows = np.array([self.rows.get(word, -1) for word in words], dtype=np.intp)
        return self.matrix[rows] * (rows >= 0)[:, None]


def read_vectors(path: Path, *, only: Container[str] | None = None, limit: int | None = None) -> WordVectors:
    """The vectors of the file's first `limit` words among `only`. Of several spellings of a word, the first counts."""
    try:
        found = _read_lines(path, only, limit)
    except (OSError, EOFError, zlib.error, UnicodeDecodeError) as error:
        reason = getattr(error, "strerror", None) or "it is not UTF-8 text, plain or gzipped"
        raise InputError(f"Cannot read word vectors from {path}: {reason}.") from error
    if not found:
        raise InputError(f"{path} holds no vector for any word that is needed.")
    return WordVectors(list(found), np.stack(list(found.values())))


def _read_lines(path: Path, only: Container[str] | None, limit: int | None) -> dict[str, np.ndarray]:
    found: dict[str, np.ndarray] = {}
    size = 0
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, 1):
            word, _, numbers = line.rstrip().replace("\t", " ").partition(" ")
            is_header = number == 1 and word.isdigit() and numbers.isdigit()
            word = fold(word)
            if is_header or not word or word in found or (only is not None and word not in only):
                continue
            fields = numbers.split()
            size = size or len(fields)
            vector = _parse(fields)
            if vector is None or len(vector) != size or size < 2:
                raise InputError(f"Line {number} of {path} should hold a word and then as many numbers as the others.")
            found[word] = vector
            if len(found) == limit:
                break
    return found


def _parse(fields: list[str]) -> np.ndarray | None:
    try:
        vector = np.array(fields, dtype=np.float32)
    except ValueError:
        return None
    return vector if np.isfinite(vector).all() else None


def unit(vectors: np.ndarray) -> np.ndarray:
    """The vectors at length one; a vector of zeros stays so."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
