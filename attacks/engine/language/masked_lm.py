"""What a masked language model expects to find in the place of each word."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import torch

from attacks.engine.language.pretrained import Purpose, shared_model
from attacks.engine.text.passages import around, passage_parts
from attacks.engine.text.spans import SplitText

_STRETCH = 48  # words that are asked about in one passage
_MARGIN = 8  # words of context on either side of them
_STRIDE = 4  # every fourth word is masked in the same pass, which leaves each its neighbours
_LONGEST = (40, 2)  # characters of a word or gap; the second serves when symbols crowd masks out of the window


class MaskedLm:
    def __init__(self, name: str) -> None:
        self.pretrained = shared_model(name, Purpose.FILL_MASKS)

    def expectations(self, text: SplitText, positions: Sequence[int]) -> Iterator[tuple[int, np.ndarray]]:
        """Each position, with the log-probability of every token there."""
        for stretch, asked in groupby(sorted(positions), lambda at: at // _STRETCH):
            words = around(text, stretch * _STRETCH, (stretch + 1) * _STRETCH, _MARGIN)
            inside = list(asked)
            for turn in range(_STRIDE):
                if masked := [at for at in inside if at % _STRIDE == turn]:
                    yield from zip(masked, self._at_masks(self._encode(text, words, masked)), strict=True)

    def _encode(self, text: SplitText, words: range, masked: Sequence[int]) -> Any:
        mask = self.pretrained.tokenizer.mask_token
        for longest in _LONGEST:
            parts = []
            for at, (word, gap) in zip(words, passage_parts(text, {}, words), strict=True):
                parts.append(mask if at in masked else word[:longest])
                parts.append(gap[:longest].replace(mask[0], " "))  # the text may spell a mask itself
            (encoding,) = self.pretrained.encode(["".join(parts).strip()])
            if len(encoding) < self.pretrained.window:
                break
        return encoding

    @torch.inference_mode()
    def _at_masks(self, encoding: Any) -> np.ndarray:
        model, inputs = self.pretrained.quick, self.pretrained.inputs([encoding])
        is_mask = inputs["input_ids"][0] == self.pretrained.tokenizer.mask_token_id

        def keep_masks(module: Any, arguments: Any, output: Any) -> None:
            output.last_hidden_state = output.last_hidden_state[:, is_mask]

        # Scoring the whole vocabulary at every token would cost more than all the layers before it.
        with model.base_model.register_forward_hook(keep_masks):
            return model(**inputs).logits[0].log_softmax(dim=-1).cpu().numpy()
