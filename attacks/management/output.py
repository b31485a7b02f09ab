"""The file that a command's --output names."""

from collections.abc import Collection
from pathlib import Path

from attacks.errors import InputError
from attacks.formats.writers import FORMATS
from attacks.services.exports import Export


def output_format(output: Path | None, chosen: str | None = None, *, offered: Collection[str] = FORMATS) -> str:
    """Empty if there is no file to write. Ask before the work, which a wrong name would waste."""
    if output is None:
        return ""
    if not output.parent.is_dir():
        raise InputError(f"There is no folder {output.parent}.")
    ending = output.suffix.lower().lstrip(".")
    if not chosen and ending not in offered:
        raise InputError(f"End the output file's name in .{', .'.join(offered)}.")
    return chosen or ending


def write_output(output: Path, export: Export) -> None:
    with output.open("wb") as file:
        file.writelines(export.blocks)
