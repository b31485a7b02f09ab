"""The columns of a table of ratings, and what one row says in them."""

from functools import lru_cache

import orjson

from annotation.analysis.values import MISSING, NO, yes_or_no
from annotation.stats.scales import SHARE, Scale
from annotation.stats.strata import UNKNOWN_SHARE
from annotation.terms import IDENTICAL_PAIR, INSTRUCTED_CHECK, PRACTICE
from attacks.errors import InputError
from attacks.formats import cells, examples
from attacks.formats.headers import header_key
from attacks.formats.tables import Row, Table


def _also_on_mturk(prefix: str, *headers: str) -> list[str]:
    return [*headers, *(f"{prefix}.{header}" for header in headers)]


OWN_EXPORT = "surplus"  # a column that marks our own export, in which no answer is a repeat
ROLES = {
    "rater": [
        *("rater", "rater_id", "volunteer", "annotator", "annotator_id", "participant", "worker_id", "judge"),
        *("participant_id", "prolific_pid", "worker", "respondent", "respondent_id", "user", "user_id"),
    ],
    "source": _also_on_mturk("Input", "source", "source_id", "text_id", "item", "item_id", "id"),
    "method": _also_on_mturk("Input", "method", "attack", "system", "condition"),
    "value": _also_on_mturk("Answer", "value", "rating", "score", "answer", "response"),
    "variant": _also_on_mturk("Input", "variant_id", "variant", "item", "item_id", "adversarial", "perturbed_text"),
    "status": ["AssignmentStatus", "status"],
    "rejected": ["rejected", "was_cancelled"],
    "reject": ["Reject"],  # where a requester writes the reason, before MTurk is told
    OWN_EXPORT: [OWN_EXPORT],
    **{role: [role] for role in ("task", "excluded", "kind", "check", "practice", "stratum", "simulated", "study")},
    **{role: [role] for role in ("scale_low", "scale_high", "shares", "shared_share", "options", "provisional")},
}
# Only where metrics are wanted. Our own export calls the variant "text", and its "source" is a number.
TEXT_ROLES = {
    "original": [header for header in examples.ROLES["original"] if header not in ("text", "source")],
    "adversarial": [*examples.ROLES["adversarial"], "text"],
}
NESTED = ("shares.", "options.")
MAIN_ROLES = ["rater", "source", "method", "task", "value"]
_NOT_DATA = {"check", INSTRUCTED_CHECK, IDENTICAL_PAIR, PRACTICE}
# As MTurk, Prolific, Label Studio and Qualtrics call work that is not to be used.
_VOID = {"rejected", "returned", "timedout", "screenedout", "cancelled", "skipped", "spam", "surveypreview"}


def why_no_answer(row: Row, table: Table) -> str:
    named = cells.keyword(row["kind"]) in _NOT_DATA or cells.keyword(row["task"]) in _NOT_DATA
    if named or flag(row, "check") or flag(row, "practice"):
        return "as checks or practice"
    if row["status"] and header_key(row["status"]) in _VOID:
        return f"because “{table.columns['status']}” says {cells.keyword(row['status'])}"
    if flag(row, "rejected"):
        return f"because “{table.columns['rejected']}” is true"
    if row["reject"] and cells.keyword(row["reject"]) not in NO:
        return f"because “{table.columns['reject']}” is filled in"
    return ""


def is_missing(cell: str, names: list[str]) -> bool:
    return cells.keyword(cell) in MISSING and cell not in names


def figures_of(row: Row, table: Table) -> list[tuple[str, str, Scale | None]]:
    """Each as its task, its cell and its scale if that is stated. Our own export gives some answers as `shares`."""
    scale = _stated_scale(row["scale_low"], row["scale_high"])
    is_its_value = scale or not (OWN_EXPORT in table.columns and "scale_low" in table.columns)
    if is_its_value and not row["shares"].startswith("{"):
        return [(row["task"], row["value"], scale)]
    shares = entries(row, "shares")
    if not shares and cells.number(row["value"], "value"):  # only marks on an unchanged text give no figure
        raise InputError("The answer's “shares” are missing. Analyse the answers as advstudy writes them in CSV.")
    return [(task, share, SHARE) for task, share in shares.items()]


def entries(row: Row, role: str) -> dict[str, str]:
    """Of one of the `NESTED` columns: an object in one cell or, from JSON, a column for each key."""
    if not row[role].startswith("{"):
        return {key.partition(".")[2]: cell for key, cell in row.items() if cell and key.startswith(f"{role}.")}
    try:
        return {key: str(entry) for key, entry in orjson.loads(row[role]).items()}
    except ValueError:
        raise InputError(f"The column “{role}” is not as advstudy writes it.") from None


@lru_cache(maxsize=64)
def _stated_scale(*ends: str) -> Scale | None:
    low, high = (cells.number(end, "end of the scale") for end in ends)
    return Scale(low, high) if low is not None and high is not None and low < high else None


@lru_cache(maxsize=64)
def stated_share(cell: str) -> float:
    if (share := cells.number(cell, "shared share")) is None:
        return UNKNOWN_SHARE
    if not 0 <= share <= 1:
        raise InputError(f"The column “shared_share” must lie from 0 to 1, not at {share:g}.")
    return share


def flag(row: Row, role: str) -> bool:
    return bool(row[role]) and yes_or_no(row[role], f"The column “{role}” must say true or false")
