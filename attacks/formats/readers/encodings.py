"""Which encoding a file has, if its user names none. Where the file does not show it, the user is asked."""

import codecs
import re
from collections.abc import Iterable, Mapping

from charset_normalizer import from_bytes

from attacks.errors import InputError

GUESSED = ("cp1252", "mac_roman")  # Excel's own, on Windows and on a Mac
SAMPLE_BYTES = 32 * 1024
# What these make of another encoding's letters and punctuation, and writers seldom do.
_GARBLED = re.compile(
    r"""[a-z][À-ÖØ-ÞŽŸ] | [A-Z][À-ÖØ-Þ][a-z] | [à-ÿ][A-Z][a-z]  # cafŽ, IÕve, ëThe
      | [\ufffd\uf8ffˆ‡¸˚˘ˇ˝˛] | [a-z][•‰„‚¤¢§]                 # a lone accent, or na•ve
      | [ðþý] | ù[a-z] | iæ\b | £[À-ÿ] | [a-z][³¹¿≥π][a-z]      # Turkish, Czech, Croatian or Polish
      | \b[ÐÑñó]\b | \bì | [.,!?][À-ÿ]\b                       # a letter for a dash or a quotation mark
      | (?: nít | í(?:ll|ve|re) | \bIí[md] | \b(?:[a-z]{3,}|[Ii]t|[Hh]e)ís )\b  # and for an apostrophe""",
    re.VERBOSE,
)
_PLAINLY_UTF8 = re.compile(rb"\xc3[\xa0-\xbf]|\xe2\x80[\x90-\xa6]")  # an accented letter, a dash or a quotation mark


def find_encoding(blocks: Iterable[bytes]) -> str:
    sample = _lines_beyond_ascii(blocks)
    if sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    # Other encodings seldom spell valid UTF-8 by chance, so this is UTF-8 even if it has bad bytes, which are refused.
    valid, length = codecs.utf_8_decode(sample, "ignore", len(sample) < SAMPLE_BYTES)
    if 10 * (len(valid.encode()) - len(valid)) >= length - len(valid.encode()) or _PLAINLY_UTF8.search(sample):
        return "utf-8"
    if not from_bytes(sample, cp_isolation=list(GUESSED), steps=1, chunk_size=len(sample)):
        raise _unknown("The file is not text in UTF-8 or in one of Excel’s encodings.")
    return _far_less_garbled({name: sample.decode(name, "replace") for name in GUESSED})


def _lines_beyond_ascii(blocks: Iterable[bytes]) -> bytes:
    """The first of them, however far into the file they begin."""
    sample = b""
    for block in blocks:
        lines = [] if block.isascii() else block.splitlines(keepends=True)
        sample += b"".join(line for line in lines if not line.isascii())[:SAMPLE_BYTES]
        if len(sample) >= SAMPLE_BYTES:
            break
    return sample


def _far_less_garbled(readings: Mapping[str, str]) -> str:
    """Libraries rank whole texts, and on a few accents they often put the wrong reading first."""
    faults = {name: len(_GARBLED.findall(text)) for name, text in readings.items()}
    best, other = sorted(readings, key=faults.__getitem__)
    if 3 * faults[best] < faults[other] or readings[best] == readings[other]:
        return best
    at = next(at for at, pair in enumerate(zip(*readings.values(), strict=True)) if pair[0] != pair[1])
    either = ", or ".join(f"{text[max(at - 12, 0) : at + 12]!r} in {name}" for name, text in readings.items())
    raise _unknown(f"The file could be read as {either}.")


def _unknown(reason: str) -> InputError:
    return InputError(f"{reason} Name its encoding, or save it as UTF-8.", "encoding")
