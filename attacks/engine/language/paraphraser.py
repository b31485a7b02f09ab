"""Says a few words again in others, by a small instruction-tuned model."""

from collections.abc import Sequence

import torch

from attacks.engine.language.pretrained import Purpose, shared_model

_INSTRUCTION = "Say the same thing in other words."
_SHOWN = (
    ("The room was very small", "The room was quite cramped"),
    ("we had a great time there", "we really enjoyed ourselves there"),
    ("I would not go back", "I would not return"),
)
_BATCH = 16
_LONGER = 1.5  # than the passage, in tokens; an answer that runs on beyond this is no paraphrase


class Paraphraser:
    def __init__(self, name: str) -> None:
        self._pretrained = shared_model(name, Purpose.GENERATE)

    def paraphrases(self, passages: Sequence[str]) -> list[str]:
        """The likeliest for each, so that no seed is needed; "" where the model did not come to an end."""
        batches = (passages[start : start + _BATCH] for start in range(0, len(passages), _BATCH))
        return [answer for batch in batches for answer in self._answers(batch)]

    @torch.inference_mode()
    def _answers(self, passages: Sequence[str]) -> list[str]:
        tokenizer, end = self._pretrained.tokenizer, self._pretrained.tokenizer.eos_token_id
        prompts = [
            tokenizer.apply_chat_template(_chat(passage), add_generation_prompt=True, tokenize=False)
            for passage in passages
        ]
        inputs = tokenizer(
            prompts,
            add_special_tokens=False,
            padding=True,
            padding_side="left",
            return_token_type_ids=False,
            return_tensors="pt",
        ).to(self._pretrained.device)
        longest = max(map(len, self._pretrained.pieces(passages)))
        rows = self._pretrained.quick.generate(
            **inputs, do_sample=False, max_new_tokens=int(_LONGER * longest) + 2, eos_token_id=end, pad_token_id=end
        )
        answers = rows[:, inputs["input_ids"].shape[1] :].tolist()
        return [tokenizer.decode(row, skip_special_tokens=True).strip() if end in row else "" for row in answers]


def _chat(passage: str) -> list[dict[str, str]]:
    turns = [("system", _INSTRUCTION)]
    for given, answer in _SHOWN:
        turns += [("user", f"Paraphrase: {given}"), ("assistant", answer)]
    return [{"role": role, "content": content} for role, content in [*turns, ("user", f"Paraphrase: {passage}")]]
