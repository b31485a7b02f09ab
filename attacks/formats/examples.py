"""Adversarial examples made elsewhere: TextAttack logs, OpenAttack dumps, and any table of original and variant."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import IO, NamedTuple

from attacks.errors import InputError
from attacks.formats import cells, textattack
from attacks.formats.tables import Row, Table, open_table


def _with_suffixes(*stems: str) -> list[str]:
    suffixes = ("", "_text", "_sample", "_samples", "_sentence", "_example", "_input")
    return [stem + suffix for stem in stems for suffix in suffixes]


# Each list has our own export's header first, then TextAttack's, OpenAttack's and other usual ones.
ROLES = {
    "original": [*_with_suffixes("original", "orig", "clean"), "data.x", "x_orig", "passage_1", "text", "source", "x"],
    "adversarial": [
        *_with_suffixes("adversarial", "perturbed", "adv", "modified", "attacked"),
        *("x_adv", "passage_2", "variant", "result"),
    ],
    "label": ["label", "ground_truth_output", "data.y", "ground_truth", "true_label", "gold_label", "class", "y"],
    "method": ["method", "attack", "attack_name", "attack_method", "recipe", "attacker"],
    "victim": ["victim", "victim_model", "target_model", "model"],
    "outcome": ["outcome", "result_type", "success", "succeeded", "successful", "attack_success", "status", "result"],
    "queries": ["queries", "num_queries", "metrics.Victim Model Queries"],
    "class_before": ["class_before", "original_output", "output_1", "original_prediction", "orig_pred"],
    "class_after": ["class_after", "perturbed_output", "output_2", "adversarial_prediction", "adv_pred"],
    "confidence_before": ["confidence_before"],
    "confidence_after": ["confidence_after"],
    "score_before": ["original_score", "score_1"],
    "score_after": ["perturbed_score", "score_2"],
    "edit_rate": ["edit_rate"],  # marks our own export, whose texts hold no other tool's marks
}
REQUIRED = ("original", "adversarial")

# TextAttack's own summary counts "Maximized" as a success.
_OUTCOMES = {
    **dict.fromkeys(["successful", "success", "succeeded", "maximized", "true", "yes", "1"], "successful"),
    **dict.fromkeys(["failed", "failure", "fail", "false", "no", "0"], "failed"),
    **dict.fromkeys(["skipped", "skip"], "skipped"),
    "error": "error",
}
_MOST_QUERIES = 2**31 - 1


class ForeignExample(NamedTuple):
    """Whatever the file does not say is empty or None."""

    original: str
    adversarial: str
    outcome: str
    label: str
    method: str
    victim: str
    queries: int | None
    class_before: str
    class_after: str
    confidence_before: float | None
    confidence_after: float | None


def open_examples(file: IO[bytes], columns: Mapping[str, str] | None = None) -> AbstractContextManager[Table]:
    return open_table(file, ROLES, required=REQUIRED, chosen=columns)


def read_examples(table: Table, classes: Sequence[str] = ()) -> Iterator[ForeignExample]:
    """`classes` names the class numbers, from 0."""
    return table.parse(partial(_example, columns=table.columns, classes=classes, spellings={}))


def _example(row: Row, columns: Mapping[str, str], classes: Sequence[str], spellings: dict[str, str]) -> ForeignExample:
    def name(role: str) -> str:
        written = cells.name(row[role], role.replace("_", " ")) if row[role].strip() else ""
        return spellings.setdefault(f"{role if role in ('method', 'victim') else ''}:{cells.keyword(written)}", written)

    original, adversarial = row["original"], row["adversarial"]
    if "edit_rate" not in columns:
        original, adversarial = textattack.unmark(original, adversarial)
    original = cells.text(original, "original")
    label, before, after = (_named(name(role), classes) for role in ("label", "class_before", "class_after"))
    outcome = _stated_outcome(row["outcome"]) if "outcome" in columns else _implied_outcome(label, before, after)
    if outcome == "successful" or adversarial.strip():
        cells.text(adversarial, "adversarial text")
    if outcome == "successful" and adversarial == original:
        raise InputError("The adversarial text is the same as the original.")
    if not label and outcome in ("successful", "failed"):
        label = before  # or the text would have been skipped
    return ForeignExample(
        original=original,
        adversarial=adversarial,
        outcome=outcome,
        label=label,
        method=name("method"),
        victim=name("victim"),
        queries=_queries(row["queries"]),
        class_before=before,
        class_after=after,
        confidence_before=_confidence(row, "before", before == label, classes),
        confidence_after=_confidence(row, "after", after == label, classes),
    )


def _named(label: str, classes: Sequence[str]) -> str:
    return classes[int(label)] if label.isdecimal() and int(label) < len(classes) else label


def _stated_outcome(cell: str) -> str:
    word = cells.keyword(cells.name(cell, "outcome"))
    if word not in _OUTCOMES:
        raise InputError(f"The outcome {word[:40]!r} is not successful, failed or skipped.")
    return _OUTCOMES[word]


def _implied_outcome(label: str, before: str, after: str) -> str:
    if label and before and before != label:
        return "skipped"
    return "failed" if after and after == (before or label) else "successful"


def _queries(cell: str) -> int | None:
    queries = cells.number(cell, "number of queries")
    if queries is not None and not (queries.is_integer() and 0 <= queries <= _MOST_QUERIES):
        raise InputError(f"The number of queries {cell.strip()[:40]!r} is not a count.")
    return None if queries is None else int(queries)


def _confidence(row: Row, when: str, right: bool, classes: Sequence[str]) -> float | None:
    """In the predicted class. A score is 1 - P(true class), which tells that of another class only if there is one."""
    confidence = cells.number(row[f"confidence_{when}"], "confidence")
    score = cells.number(row[f"score_{when}"], "score")
    if confidence is None and score is not None:
        confidence = 1 - score if right else score if len(classes) == 2 else None
    return confidence if confidence is not None and 0 <= confidence <= 1 else None
