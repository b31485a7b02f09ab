"""Whether runs attacked the same victim, which any comparison of their methods assumes."""

from collections import Counter
from collections.abc import Iterable, Sequence

from attacks.models import Run


def victim_names(runs: Sequence[Run]) -> list[str]:
    """One for each run. A victim that was trained again under its old name is another victim."""
    versions = {(run.victim, run.victim_fingerprint) for run in runs if run.victim_fingerprint}
    uses = Counter(name for name, _ in versions)
    return [
        f"{run.victim} ({run.victim_fingerprint[:8] or 'imported'})" if uses[run.victim] > 1 else run.victim
        for run in runs
    ]


def victim_warnings(names: Iterable[str]) -> list[str]:
    """One warning if the victims differ, or none."""
    if len(victims := dict.fromkeys(names)) < 2:
        return []
    return [
        f"These attacks were on different victims ({', '.join(victims)}), so a difference between methods may be one "
        "between victims."
    ]
