"""Real Hugging Face models, small enough to be built and trained in a second."""

import re

import torch
import transformers
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from attacks.engine.candidates.masked_lm import MaskedLmLexicon
from attacks.engine.candidates.rewrites import Rewrites
from attacks.engine.constraints.context import ContextFilter
from attacks.engine.constraints.sentence import SentenceSimilarity

SPECIAL = {
    "pad_token": "[PAD]",
    "unk_token": "[UNK]",
    "cls_token": "[CLS]",
    "sep_token": "[SEP]",
    "mask_token": "[MASK]",
}


def tiny_tokenizer(texts, window=128):
    """It knows the words of the texts, and splits "ly" and "s" off any other form of them."""
    words = sorted({word for text in texts for word in re.findall(r"\w+|[^\w\s]", str(text).lower())})
    vocabulary = {token: number for number, token in enumerate([*SPECIAL.values(), "##ly", "##s", *words])}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        model_max_length=window,
        model_input_names=["input_ids", "token_type_ids", "attention_mask"],
        **SPECIAL,
    )


def tiny_bert(kind, tokenizer, **settings):
    torch.manual_seed(0)
    return kind(
        transformers.BertConfig(
            vocab_size=len(tokenizer),
            hidden_size=32,
            num_hidden_layers=1,
            num_attention_heads=2,
            intermediate_size=32,
            max_position_embeddings=tokenizer.model_max_length,
            hidden_dropout_prob=0,
            attention_probs_dropout_prob=0,
            **settings,
        )
    )


def saved(folder, model, tokenizer):
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def tiny_classifier(folder, texts, labels, window=128, steps=40):
    """A one-layer BERT that has learnt these texts. `labels` are class names."""
    tokenizer, classes = tiny_tokenizer(texts, window), sorted(set(labels))
    model = tiny_bert(transformers.BertForSequenceClassification, tokenizer, id2label=dict(enumerate(classes)))
    inputs = tokenizer(list(texts), padding=True, truncation=True, return_tensors="pt")
    _fit(model, inputs, torch.tensor([classes.index(label) for label in labels]), steps)
    return saved(folder, model, tokenizer)


def tiny_masked_lm(folder, texts, gaps=()):
    """It knows the words of `texts`, and has learnt `gaps`: pairs of a text with one [MASK] and the word for it."""
    tokenizer = tiny_tokenizer(texts, window=512)
    model = tiny_bert(transformers.BertForMaskedLM, tokenizer)
    if gaps:
        inputs = tokenizer([text for text, _ in gaps], padding=True, return_tensors="pt")
        words = torch.tensor(tokenizer.convert_tokens_to_ids([word for _, word in gaps]))
        _fit(model, inputs, torch.where(inputs["input_ids"] == tokenizer.mask_token_id, words[:, None], -100), 120)
    return saved(folder, model, tokenizer)


def use_tiny_helpers(monkeypatch, folder, texts, gaps=()):
    """Puts one tiny model behind the context filter, the sentence encoder and the masked-lm lexicon."""
    tiny_masked_lm(folder, texts, gaps)
    for helper in (ContextFilter, SentenceSimilarity, MaskedLmLexicon):
        monkeypatch.setattr(helper, "model", str(folder))
    monkeypatch.setattr(MaskedLmLexicon, "encoder", str(folder))


def use_tiny_rewriter(monkeypatch, folder, true, false):
    """A tiny Llama learns every clause's paraphrase, and a tiny judge learns that only the `true` ones hold."""
    pairs = [*true.items(), *false.items()]
    chats = [f"paraphrase : {old} [CLS] {new} [SEP]" for old, new in pairs]
    tokenizer = tiny_tokenizer(chats)
    tokenizer.eos_token, tokenizer.chat_template = "[SEP]", "{{ messages[-1].content }} [CLS]"
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    model = transformers.LlamaForCausalLM(transformers.LlamaConfig(vocab_size=len(tokenizer), **sizes))
    inputs = tokenizer(chats, padding=True, add_special_tokens=False, return_token_type_ids=False, return_tensors="pt")
    _fit(model, inputs, inputs["input_ids"].masked_fill(inputs["attention_mask"] == 0, -100), 150)
    monkeypatch.setattr(Rewrites, "model", str(saved(folder / "rewriter", model, tokenizer)))
    verdicts = ["entailment"] * len(true) + ["neutral"] * len(false)
    judge = tiny_classifier(folder / "judge", pairs + [pair[::-1] for pair in pairs], verdicts * 2, steps=80)
    monkeypatch.setattr(Rewrites, "judge", str(judge))


def _fit(model, inputs, labels, steps):
    optimizer = torch.optim.Adam(model.parameters(), lr=5e-3)
    for _ in range(steps):
        optimizer.zero_grad()
        model(**inputs, labels=labels).loss.backward()
        optimizer.step()
