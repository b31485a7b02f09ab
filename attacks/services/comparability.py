"""Whether runs attacked the same victim and texts, which any comparison of their methods assumes."""

from collections import Counter
from collections.abc import Sequence

from django.conf import settings

from attacks.models import Example, Run


def victim_names(runs: Sequence[Run]) -> list[str]:
    """One for each run. A victim that was trained again under its old name is another victim."""
    given = {run.victim for run in runs}
    # A log may name in full a model that is registered here under a short name.
    short_names = {source: name for name, source in settings.VICTIMS.items() if name in given}
    named = [(short_names.get(run.victim, run.victim), run.victim_fingerprint) for run in runs]
    uses = Counter(name for name, fingerprint in set(named) if fingerprint)
    return [f"{name} ({fingerprint[:8] or 'imported'})" if uses[name] > 1 else name for name, fingerprint in named]


def share_their_texts(runs: Sequence[Run]) -> bool:
    if len({(run.dataset_id, run.size, run.recipe.get("seed", -run.pk)) for run in runs}) == 1:
        return True  # the same seed draws the same sample
    texts = [Example.objects.filter(run=run).values_list("text__digest", flat=True) for run in runs]
    return len({run.size for run in runs}) == 1 and len(set(map(frozenset, texts))) == 1
