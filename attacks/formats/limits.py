"""How much a file may hold. 250,000 IMDB reviews take 330 MB, and a 5,000-word text 30,000 characters."""

from attacks.errors import InputError

MB = 1024 * 1024

FILE_BYTES = 512 * MB
UNPACKED_BYTES = 1024 * MB
PACKING_RATIO = 400  # real text packs three to twenty times smaller, and a bomb a thousand
FILES = 500_000  # in an archive, whose index is held in memory
ROWS = 2_000_000
COLUMNS = 1_000
ROW_CHARACTERS = 2_000_000
TEXT_CHARACTERS = 100_000
NAME_CHARACTERS = 100
NESTING = 20
PROBLEMS = 10_000
CLASSES = 1_000
METHODS = 50

FILE_TOO_LARGE = f"The file is larger than {FILE_BYTES // MB} MB. Compress it with gzip, or split it."


def check_file_size(size: int) -> None:
    if size > FILE_BYTES:
        raise InputError(FILE_TOO_LARGE, "file")


def room_to_unpack(packed_size: int) -> int:
    return min(max(64 * MB, PACKING_RATIO * packed_size), UNPACKED_BYTES)


def check_unpacked_size(size: int, packed_size: int) -> None:
    if size > UNPACKED_BYTES and packed_size * PACKING_RATIO >= size:
        raise InputError(f"The file unpacks to more than {UNPACKED_BYTES // MB:,} MB. Split it.", "file")
    if size > room_to_unpack(packed_size):
        raise InputError(f"The file unpacks to more than {PACKING_RATIO} times its size. Unpack it first.", "file")


def check_files(count: int) -> None:
    if count > FILES:
        raise InputError(f"The archive holds more than {FILES:,} files.", "file")


def check_rows(count: int) -> None:
    if count > ROWS:
        raise InputError(f"The file has more than {ROWS:,} rows. Split it.", "file")


def check_columns(count: int) -> None:
    if count > COLUMNS:
        raise InputError(f"The file has more than {COLUMNS:,} columns.", "file")


def check_row_length(length: int, line: int) -> None:
    if length > ROW_CHARACTERS:
        raise InputError(f"The row that starts on line {line} is longer than {ROW_CHARACTERS:,} characters.", "file")
