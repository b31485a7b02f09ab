"""What must be said beside any comparison of attacks, whether of runs, in a study or from a file."""

from collections.abc import Iterable


def victim_warnings(names: Iterable[str]) -> list[str]:
    """One warning if the victims differ, or none."""
    if len(victims := dict.fromkeys(names)) < 2:
        return []
    return [
        f"These attacks were on different victims ({', '.join(victims)}), so a difference between methods may be one "
        "between victims."
    ]
