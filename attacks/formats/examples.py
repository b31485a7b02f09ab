"""Adversarial examples made elsewhere: TextAttack logs, OpenAttack dumps, and any table of original and variant."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, NamedTuple

from attacks.errors import InputError
from attacks.formats import cells, textattack
from attacks.formats.backslashes import KEEP, undo, undo_in_variant
from attacks.formats.file_options import ExampleFileOptions
from attacks.formats.numeric_columns import keep_numeric_columns, scores_in
from attacks.formats.run_settings import SETTINGS
from attacks.formats.tables import Row, Table, open_table
from attacks.formats.verdicts import Verdicts


def _with_suffixes(*stems: str) -> list[str]:
    suffixes = ("", "_text", "_sample", "_samples", "_sentence", "_example", "_input")
    return [stem + suffix for stem in stems for suffix in suffixes]


def _predictions(*stems: str) -> list[str]:
    words = ("prediction", "pred", "predicted", "predicted_label")
    return [header for stem in stems for word in words for header in (f"{stem}_{word}", f"{word}_{stem}")]


# Each list has our own export's header first, then TextAttack's, OpenAttack's and other usual ones.
ROLES = {
    "original": [
        *_with_suffixes("original", "orig", "clean"),
        "data.x",
        "x_orig",
        "seq_a",
        "passage_1",
        "text",
        "source",
        "x",
    ],
    "adversarial": [
        *_with_suffixes("adversarial", "perturbed", "adv", "modified", "attacked"),
        *("x_adv", "passage_2", "variant", "result"),
    ],
    "label": ["label", "ground_truth_output", "data.y", "ground_truth", "true_label", "gold_label", "class", "y"],
    "method": ["method", "attack", "attack_name", "attack_method", "recipe", "attacker"],
    "victim": ["victim", "victim_model", "target_model", "model"],
    "outcome": ["outcome", "result_type", "success", "succeeded", "successful", "attack_success", "status", "result"],
    "queries": ["queries", "num_queries", "query", "metrics.Victim Model Queries"],
    "class_before": [
        "class_before",
        "original_output",
        "output_1",
        *_predictions("original", "orig", "clean"),
        "label_1",
        "pred_before",
        "prediction_before",
    ],
    "class_after": [
        "class_after",
        "perturbed_output",
        "output_2",
        *_predictions("adversarial", "adv", "perturbed", "new"),
        "label_2",
        "pred_after",
        "prediction_after",
    ],
    "confidence_before": ["confidence_before"],
    "confidence_after": ["confidence_after"],
    "score_before": ["original_score", "score_1"],
    "score_after": ["perturbed_score", "score_2"],
    "bert_attack": ["num_word"],  # marks BERT-Attack's logs, which have outcome codes of their own
    "edit_rate": ["edit_rate", "similarity_answers"],  # marks our own exports, whose texts hold no other tool's marks
}
REQUIRED = ("original", "adversarial")
_OWN_COLUMNS = (SETTINGS, "simulated")  # in another tool's file, these headers may mean anything

_MOST_QUERIES = 2**31 - 1
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([,.'’\s])\d{3})(?:\1\d{3})*")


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
    claimed: str  # the outcome that the file gives, which its own predictions may belie
    scores: dict[str, float]  # from its own numeric columns
    settings: str
    simulated: bool  # a study's simulated answers validated it

    @property
    def identity(self) -> bytes:
        """What tells a repeated import."""
        return "\0".join([*self[:6], ""]).encode()


@contextmanager
def open_examples(file: IO[bytes], options: ExampleFileOptions | None = None) -> Iterator[Table]:
    options = options or ExampleFileOptions()
    with open_table(file, ROLES, required=REQUIRED, options=options) as table:
        for header in _OWN_COLUMNS:
            if is_own_export(table) and header in table.unused:
                table.also_read(header, header)
        keep_numeric_columns(table, options.metric_columns, is_own_export(table))
        yield table


def read_examples(table: Table, verdicts: Verdicts, backslashes: str = KEEP) -> Iterator[ForeignExample]:
    return table.parse(partial(_example, verdicts=verdicts, marked=not is_own_export(table), backslashes=backslashes))


def is_own_export(table: Table) -> bool:
    return "edit_rate" in table.columns


def _example(row: Row, verdicts: Verdicts, marked: bool, backslashes: str) -> ForeignExample:
    original, adversarial = row["original"], row["adversarial"]
    if marked:
        original, adversarial = textattack.unmark(original, adversarial)
    original, adversarial = undo(original, backslashes), undo_in_variant(adversarial, original, backslashes)
    original = cells.text(original, "original")
    claim, outcome = verdicts.of(row)
    if outcome == "successful" or adversarial.strip():
        cells.text(adversarial, "adversarial text")
    if outcome == "successful" and adversarial == original:
        raise InputError("The adversarial text is the same as the original.")

    def confidence(when: str, predicted: str) -> float | None:
        share = cells.number(row[f"confidence_{when}"], "confidence")
        if share is None:
            share = verdicts.confidence(claim, cells.number(row[f"score_{when}"], "score"), predicted)
        return share if share is not None and 0 <= share <= 1 else None

    return ForeignExample(
        original=original,
        adversarial=adversarial,
        outcome=outcome,
        label=claim.label,
        method=claim.method,
        victim=claim.victim,
        queries=_queries(row["queries"]),
        class_before=claim.before,
        class_after=claim.after,
        confidence_before=confidence("before", claim.before),
        confidence_after=confidence("after", claim.after),
        claimed=claim.outcome,
        scores=scores_in(row),
        settings=row.get(SETTINGS, ""),
        simulated=cells.keyword(row.get("simulated", "")) in ("true", "1"),
    )


def _queries(cell: str) -> int | None:
    plain = cell.strip()
    # A count has no decimals, so here 1,200 is not ambiguous.
    queries = cells.number(re.sub(r"\D", "", plain) if _GROUPED.fullmatch(plain) else plain, "number of queries")
    if queries is not None and not (queries.is_integer() and 0 <= queries <= _MOST_QUERIES):
        raise InputError(f"The number of queries {plain[:40]!r} is not a count.")
    return None if queries is None else int(queries)
