"""How many tokens a Hugging Face model can read."""

from typing import Any

_USUAL_WINDOW = 512
_UNSTATED = 10**9  # a tokenizer that knows no limit gives a huge one


def window_of(model: Any, tokenizer: Any) -> int:
    """The lower of the limits that the tokenizer and the model state."""
    positions = getattr(model.config, "max_position_embeddings", None) or 0
    # RoBERTa and its kin number their positions from just past the padding token, which wastes the first few.
    table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
    if (padding := getattr(table, "padding_idx", None)) is not None:
        positions -= padding + 1
    limits = [limit for limit in (tokenizer.model_max_length, positions) if 0 < limit < _UNSTATED]
    return int(min(limits, default=_USUAL_WINDOW))
