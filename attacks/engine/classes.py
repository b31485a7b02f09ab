"""Which class a label means. Imports, runs and studies all ask here, and nothing here guesses."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from attacks.engine.metrics.intervals import Z_95, wilson
from attacks.engine.text.english import is_negation
from attacks.errors import InputError

ClassMap = dict[str, str]  # a label -> the class that it means
Evidence = Counter[tuple[str, str]]  # how many texts with this label were put in this class

_SCALE = ("negative", "neutral", "positive")  # everyone numbers these in this order
_SPELLINGS = {name[:3]: name for name in _SCALE}
_PREFIX = re.compile(r"^(?:__label__|(?:label|class)[_ ]?(?=\d+$))")
_NUMBER = re.compile(r"[-+]?\d{1,9}")
_DECLINING = {"sorry", "unable", "whether", "if"}
_Z_99 = 2.576


class Proof(NamedTuple):
    """A label means a class if that wins this share of its texts from the runner-up, at this critical value."""

    share: float
    critical: float


_BY_PREDICTIONS = Proof(0.6, Z_95)  # a victim is often wrong
_BY_RECORDS = Proof(0.9, 0)  # two lists of the true classes hardly ever disagree


class Mention(NamedTuple):
    number: int  # of the class
    start: int  # in the answer


class UnclearClasses(InputError):
    """Only the user can say which class is which. Whoever catches this adds how they may."""


@lru_cache(maxsize=4096)
def class_key(name: str) -> str:
    """The form in which `pos` and `Positive` are one class, and so are `1` and `LABEL_1`."""
    plain = _PREFIX.sub("", unicodedata.normalize("NFKC", name).casefold().strip().rstrip("."))
    return str(int(plain)) if _NUMBER.fullmatch(plain) else _SPELLINGS.get(plain, plain)


def class_number(name: str) -> int | None:
    """For a class that has only a number, which tells a reader nothing."""
    return int(key) if _NUMBER.fullmatch(key := class_key(name)) else None


def is_unnamed(name: str) -> bool:
    return class_number(name) is not None


def clearest_name(label: str, other: str) -> str:
    """Of two names for one class, the first unless only the second says anything."""
    return other if is_unnamed(label) and not is_unnamed(other) else label


def find_class(name: str, classes: Sequence[str], field: str = "target") -> int:
    keys = [class_key(each) for each in classes]
    if class_key(name) not in keys:
        raise InputError(f'The victim has no class "{name}". Its classes are: {_some(classes)}.', field)
    return classes.index(name) if name in classes else keys.index(class_key(name))


def named_class(answer: str, classes: Sequence[str]) -> int | None:
    """The class that a program's answer is, by name or else by number."""
    keys = [class_key(each) for each in classes]
    if class_key(answer) in keys:
        return find_class(answer, classes)
    number = class_number(answer)
    return number if number in range(len(classes)) and not any(map(is_unnamed, classes)) else None


def find_mention(answer: str, classes: Sequence[str]) -> Mention | None:
    """The one class that a language model's answer names. Naming two, or one after a negation, is naming none."""
    longest_first = sorted(range(len(classes)), key=lambda number: -len(classes[number]))
    names = "|".join(f"(?P<class{number}>{re.escape(classes[number])})" for number in longest_first)
    found = list(re.finditer(rf"(?<![\w-])(?:{names})(?![\w-])", answer, re.IGNORECASE))
    if len({mention.lastgroup for mention in found}) != 1:
        return None
    if declines(answer[: found[0].start()]):
        return None
    return Mention(int(str(found[0].lastgroup).removeprefix("class")), found[0].start())


def declines(lead_in: str) -> bool:
    """Whether these words of a language model keep what follows them from being its answer."""
    words = re.findall(r"[\w']+", lead_in.casefold().replace("’", "'"))
    return any(is_negation(word) or word in _DECLINING for word in words)


def infer_classes(answers: Collection[str], labels: Collection[str]) -> list[str]:
    """The classes of a victim that lists none, from its answers about some data and that data's labels.

    Where it speaks in the labels' terms, whatever else it says, such as "unsure", is no class.
    """
    shared = _by_name(sorted(answers), sorted(labels))
    if len(labels) > 1 and (len(shared) == len(answers) or not all(map(is_unnamed, shared))):
        spellings = {label: answer for answer, label in shared.items()}
        return sorted(spellings.get(label, label) for label in labels)
    classes = sorted({class_key(answer): answer for answer in sorted(answers)}.values())
    if len(classes) < 2:
        raise InputError(
            f"The victim has answered only “{_some(classes)}”, so its classes are unknown. "
            'List them on the function, as in classify.labels = ["negative", "positive"].',
            "victim",
        )
    return classes


def match_classes(
    labels: Collection[str], classes: Sequence[str], predictions: Evidence, chosen: Mapping[str, str] = {}
) -> ClassMap:
    """Each label's class among a victim's: as `chosen`, by name, by a meaningful order, or else by the predictions.

    Names and order are only presumed, and give way to a question if the predictions contradict them.
    """
    labels = sorted(labels)
    by_hand, presumed = _without_predictions(labels, classes, chosen)
    _check_not_swapped(presumed, predictions)

    settled = presumed | by_hand
    left = [label for label in labels if label not in settled]
    free = [name for name in classes if name not in settled.values()]
    _check_numbers(presumed, free, predictions)
    settled |= _by_evidence(left, free, predictions, _BY_PREDICTIONS)
    if len(settled) < len(labels):
        unclear = [label for label in labels if label not in settled]
        raise UnclearClasses(
            f"It is not clear which of the victim's classes ({_some(classes)}) these labels mean: {_some(unclear)}."
        )
    return {label: settled[label] for label in labels}


def check_enough_classes(labels: Collection[str], classes: Sequence[str], chosen: Mapping[str, str]) -> None:
    """Refuses what `match_classes` would, whatever the predictions: they give each label a class of its own."""
    by_hand, presumed = _without_predictions(sorted(labels), classes, chosen)
    settled = presumed | by_hand
    if len(labels) - len(settled) > len(set(classes) - set(settled.values())):
        raise InputError(
            f"The victim has too few classes ({_some(classes)}) for the labels {_some(sorted(labels))}. "
            "Choose or train another victim, or give each label its class in a class map.",
            "victim",
        )


def match_records(labels: Collection[str], others: Collection[str], both: Evidence) -> ClassMap:
    """What another list calls the classes of the same texts, as far as the texts that are in `both` show."""
    named = _by_name([label for label in sorted(labels) if not is_unnamed(label)], sorted(others))
    return named | _by_evidence(sorted(labels), sorted(others), both, _BY_RECORDS)


def may_be_one_class(label: str, other: str) -> bool:
    return is_unnamed(label) or is_unnamed(other) or class_key(label) == class_key(other)


def in_words(class_map: Mapping[str, str]) -> str:
    """Empty if every label is its class's own name."""
    if all(label == name for label, name in class_map.items()):
        return ""
    return _some([f"{label}={name}" for label, name in class_map.items()], most=30)


def _without_predictions(
    labels: Sequence[str], classes: Sequence[str], chosen: Mapping[str, str]
) -> tuple[ClassMap, ClassMap]:
    """What was chosen by hand, and what names and order let us presume."""
    by_hand = _by_hand(labels, classes, chosen)
    left = [label for label in labels if label not in by_hand]
    presumed = _by_name(left, classes)
    if len(presumed) < len(left):
        # Data numbered from 1 shares most of its numbers with a victim numbered from 0, and none of their meanings.
        named = {label: name for label, name in presumed.items() if not is_unnamed(label)}
        presumed = named if named or by_hand else _by_order(left, classes)
    return by_hand, presumed


def _by_hand(labels: Sequence[str], classes: Sequence[str], chosen: Mapping[str, str]) -> ClassMap:
    known = _by_name(list(chosen), labels)
    if unknown := [label for label in chosen if label not in known]:
        raise InputError(f'No text has the label "{unknown[0]}". The labels are: {_some(labels)}.', "class_map")
    return {known[label]: classes[find_class(name, classes, "class_map")] for label, name in chosen.items()}


def _by_name(labels: Sequence[str], classes: Sequence[str]) -> ClassMap:
    by_key = {class_key(name): name for name in reversed(classes)}
    return {label: by_key[class_key(label)] for label in labels if class_key(label) in by_key}


def _by_order(labels: Sequence[str], classes: Sequence[str]) -> ClassMap:
    """Numbers on one side, and on the other an order that is no accident of the alphabet."""
    keys = [class_key(name) for name in classes]
    numbered = all(map(is_unnamed, classes))
    if not (numbered or set(keys) <= set(_SCALE) or (keys != sorted(keys) and list(classes) != sorted(classes))):
        return {}
    if all(map(is_unnamed, labels)):
        ranks = {label: int(class_key(label)) for label in labels}
        if all(rank in range(len(classes)) for rank in ranks.values()):
            return {label: classes[rank] for label, rank in ranks.items()}
    elif numbered and {class_key(label) for label in labels} <= set(_SCALE):
        ranks = {label: _SCALE.index(class_key(label)) for label in labels}
    else:
        return {}
    in_order = sorted(labels, key=ranks.__getitem__)
    return dict(zip(in_order, classes, strict=True)) if len(labels) == len(classes) else {}


def _by_evidence(labels: Sequence[str], classes: Sequence[str], evidence: Evidence, proof: Proof) -> ClassMap:
    """The surest label takes its class first, which leaves the next with one rival fewer."""
    votes = _votes(evidence)
    free = set(classes)
    settled: ClassMap = {}

    def sureness(label: str) -> float:
        [(favourite, count)] = votes[label].most_common(1)
        if favourite not in free:
            return 0
        rivals = [other for name, other in votes[label].items() if name != favourite and (name in free or not settled)]
        trials = count + max(rivals, default=0)
        return 1 if settled and len(free) == 1 else wilson(count / trials, trials, proof.critical)[0]

    waiting = [label for label in labels if label in votes]
    while waiting and sureness(surest := max(waiting, key=sureness)) >= proof.share:
        [(settled[surest], _)] = votes[surest].most_common(1)
        free.remove(settled[surest])
        waiting.remove(surest)
    return settled


def _check_not_swapped(presumed: ClassMap, predictions: Evidence) -> None:
    usual = {label: votes.most_common(1)[0][0] for label, votes in _votes(predictions).items() if label in presumed}
    # A weak victim drains one class into another, which also keeps its own texts. A renaming takes them away.
    kept = {name for label, name in usual.items() if name == presumed[label]}
    crossed = {label: name for label, name in usual.items() if name not in kept and name in presumed.values()}
    if len(set(crossed.values())) < 2:
        return
    total = sum(count for (label, _), count in predictions.items() if label in crossed)
    swapped = sum(predictions[pair] for pair in crossed.items())
    if wilson(swapped / total, total, _Z_99)[0] > 0.5:
        found = "; ".join(f"“{label}” as {name}" for label, name in sorted(crossed.items())[:10])
        raise UnclearClasses(
            f"The labels look swapped: the victim mostly classes {found} ({swapped} of {total} texts)."
        )


def _check_numbers(presumed: ClassMap, free: Collection[str], predictions: Evidence) -> None:
    """A victim with more classes than the data counts them otherwise: its 1 may be neutral, and the data's positive."""
    for label, votes in _votes(predictions).items():
        [(usual, count)] = votes.most_common(1)
        if label in presumed and is_unnamed(label) and usual in free:
            trials = count + votes[presumed[label]]
            if wilson(count / trials, trials, _Z_99)[0] > 0.5:
                raise UnclearClasses(
                    f"The labels' numbers look wrong for this victim: it classes “{label}” as {usual} "
                    f"({count} of {votes.total()} texts), and not as {presumed[label]}."
                )


def _votes(evidence: Evidence) -> dict[str, Counter[str]]:
    votes: dict[str, Counter[str]] = {}
    for (label, name), count in sorted(evidence.items()):
        votes.setdefault(label, Counter())[name] = count
    return votes


def _some(names: Sequence[str], most: int = 10) -> str:
    return ", ".join(names if len(names) <= most else [*names[:most], "..."])
