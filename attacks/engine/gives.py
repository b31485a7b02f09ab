"""How much a victim tells an attacker. Importing this loads no model."""

from enum import IntEnum


class Gives(IntEnum):
    """Each level includes those below it, so a method can run if `victim.gives >= needed`."""

    LABELS = 1  # `logits` says which class won, and nothing of how narrowly
    SCORES = 2
    GRADIENTS = 3  # promises `embed`, `word_vectors` and `Probe.gradient`

    def __str__(self) -> str:
        return self.name.lower()
