"""What a log says of each row's classes and outcome. It is read as a whole first, since no one row shows its habits."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from attacks.engine.classes import UnclearClasses, class_key, class_number, clearest_name, is_unnamed, match_classes
from attacks.errors import InputError
from attacks.formats import cells, limits
from attacks.formats.tables import Row, Table
from attacks.formats.texts import check_classes

# TextAttack's own summary counts "Maximized" as a success.
_OUTCOMES = {
    **dict.fromkeys(["successful", "success", "succeeded", "maximized", "true", "yes", "1"], "successful"),
    **dict.fromkeys(["failed", "failure", "fail", "false", "no", "0"], "failed"),
    **dict.fromkeys(["skipped", "skip"], "skipped"),
    "error": "error",
}
_BERT_ATTACK_OUTCOMES = {"4": "successful", "1": "failed", "2": "failed", "3": "skipped"}


class Claim(NamedTuple):
    """A row's cells, tidied. Each is empty where the file says nothing."""

    method: str
    victim: str
    outcome: str
    label: str
    before: str
    after: str


class Verdict(NamedTuple):
    claim: Claim  # in the file's usual words for outcomes, and with one name for each class
    outcome: str  # as the predictions show it


class Verdicts:
    def __init__(self, table: Table, names: Sequence[str] = ()) -> None:
        """`names` are those of the classes 0, 1, ..."""
        self.names = names
        self._columns = table.columns
        self._spellings: dict[tuple[str, str], str] = {("class", class_key(name)): name for name in names}
        claims: Counter[Claim] = Counter()
        for claim in table.parse(self._claim):
            claims[claim] += 1
            check_classes(len(self._spellings) - limits.METHODS)
        self._outcomes = self._outcome_words({claim.outcome for claim in claims})
        self._renamed = _one_name_for_each_class(claims)

        by_run = defaultdict(list)
        for claim in claims:
            if claim.outcome in ("", *self._outcomes):
                by_run[claim.method, claim.victim].append(self._verdict(claim))
        self._untargeted = {run for run, verdicts in by_run.items() if _is_untargeted(verdicts, len(names) == 2)}

    def of(self, row: Row) -> Verdict:
        claim = self._claim(row)
        if claim.outcome not in ("", *self._outcomes):
            raise InputError(f"The outcome {claim.outcome[:40]!r} is not successful, failed or skipped.")
        return self._verdict(claim)

    def confidence(self, claim: Claim, score: float | None, predicted: str) -> float | None:
        """In the predicted class. An untargeted score is 1 - P(true class), which tells of one other class at most."""
        if score is None or not predicted or (claim.method, claim.victim) not in self._untargeted:
            return None
        return 1 - score if predicted == claim.label else score if len(self.names) == 2 else None

    def _claim(self, row: Row) -> Claim:
        outcome = cells.keyword(cells.name(row["outcome"], "outcome")) if "outcome" in self._columns else ""
        classes = (self._class(row[role], role) for role in ("label", "class_before", "class_after"))
        return Claim(self._spelt(row["method"], "method"), self._spelt(row["victim"], "victim"), outcome, *classes)

    def _spelt(self, cell: str, role: str) -> str:
        """As in its first row."""
        name = cells.name(cell, role) if cell.strip() else ""
        return name and self._spellings.setdefault((role, cells.keyword(name)), name)

    def _class(self, cell: str, role: str) -> str:
        name = cells.name(cell, role.replace("_", " ")) if cell.strip() else ""
        if (number := class_number(name)) is not None and 0 <= number < len(self.names):
            return self.names[number]
        return name and self._spellings.setdefault(("class", class_key(name)), cells.narrow(name))

    def _outcome_words(self, written: Collection[str]) -> dict[str, str]:
        codes = sorted(word for word in written if is_unnamed(word))
        if codes and "bert_attack" in self._columns and "0" not in codes:
            return _BERT_ATTACK_OUTCOMES
        if set(codes) - {"0", "1"}:
            raise InputError(
                f"The column “{self._columns['outcome']}” holds the codes {', '.join(codes[:10])}, and each tool means "
                "something else by them. Replace them with successful, failed and skipped.",
                "file",
            )
        return _OUTCOMES

    def _verdict(self, claim: Claim) -> Verdict:
        claimed = self._outcomes.get(claim.outcome, "")
        label = self._renamed.labels.get(claim.label, claim.label)
        before, after = (self._renamed.predictions.get(name, name) for name in (claim.before, claim.after))
        outcome = _true_outcome(claimed, label, before, after)
        if not label and outcome in ("successful", "failed"):
            label = before  # or the text would have been skipped
        return Verdict(Claim(claim.method, claim.victim, claimed or outcome, label, before, after), outcome)


def _true_outcome(claimed: str, label: str, before: str, after: str) -> str:
    """A success needs a right prediction before, and a different one after. A log may be stricter, but not laxer."""
    if claimed in ("skipped", "error"):
        return claimed
    if label and before and before != label:
        return "skipped"
    return "failed" if after and after == (before or label) else claimed or "successful"


class _Renamed(NamedTuple):
    labels: dict[str, str]
    predictions: dict[str, str]


def _one_name_for_each_class(claims: Counter[Claim]) -> _Renamed:
    """A log may name its labels and number its predictions, or the other way round."""
    labels = {claim.label for claim in claims} - {""}
    predicted = {name for claim in claims for name in (claim.before, claim.after)} - {""}
    both = labels | predicted
    # Among numbers, or where the names overlap, a class that is never predicted is still one of the victim's.
    alike = not labels.isdisjoint(predicted) or all(map(is_unnamed, both)) or not predicted
    evidence: Counter[tuple[str, str]] = Counter()
    for claim, count in claims.items():
        if claim.label and claim.before:
            evidence[claim.label, claim.before] += count
    try:
        classes = sorted(both if alike else predicted, key=lambda name: (class_number(name) or 0, class_key(name)))
        class_map = match_classes(labels, classes, evidence)
    except UnclearClasses as error:
        remedy = "Give the class names (--classes) if its classes are numbered, or spell labels and predictions alike."
        raise InputError(f"{error} {remedy}", "classes") from None
    names = {label: clearest_name(label, name) for label, name in class_map.items()}
    return _Renamed(names, {class_map[label]: name for label, name in names.items()})


def _is_untargeted(verdicts: Sequence[Verdict], two_classes: bool) -> bool:
    """TextAttack's score depends on a goal that its log does not name, so only the outcomes can tell."""
    plain = all(
        claim.outcome == outcome == _true_outcome("", claim.label, claim.before, claim.after)
        for claim, outcome in verdicts
    )
    reached = {claim.after for claim, outcome in verdicts if outcome == "successful"}
    return plain and (two_classes or len(reached) > 1)
