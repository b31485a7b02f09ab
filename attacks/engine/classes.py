"""Which of a victim's classes a label of the data means."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from attacks.engine.metrics.intervals import wilson
from attacks.errors import InputError

_SURE = 2.576  # the critical value for 99%
_SPELLINGS = {"neg": "negative", "pos": "positive", "neu": "neutral"}


def match_classes(labels: Collection[str], classes: Sequence[str]) -> dict[str, int]:
    """By name where the names agree, by number where the data has numbers, and else in sorted order."""
    by_name = _by_name(classes)
    if all(_plain(label) in by_name for label in labels):
        return {label: by_name[_plain(label)] for label in labels}
    numbers = {label: int(label) for label in labels if label.isdecimal() and len(label) < 10}
    if len(numbers) == len(labels) and max(numbers.values()) < len(classes):
        return numbers
    if len(labels) == len(classes):
        named = {label: by_name[_plain(label)] for label in labels if _plain(label) in by_name}
        rest = sorted(set(labels) - set(named), key=lambda label: (numbers.get(label, 0), label.casefold()))
        free = [number for number in range(len(classes)) if number not in named.values()]
        return named | dict(zip(rest, free, strict=False))
    raise InputError(
        f"The data's labels ({_some(sorted(labels))}) do not match the victim's classes ({_some(classes)}).", "victim"
    )


def find_class(name: str, classes: Sequence[str]) -> int:
    number = _by_name(classes).get(_plain(name))
    if number is None:
        raise InputError(f'The victim has no class "{name}". Its classes are: {_some(classes)}.', "target")
    return number


def check_labels(pairs: Sequence[tuple[int | None, int | None]], names: Sequence[str]) -> None:
    """Refuses if the victim, beyond doubt, mostly gets wrong what it would get right with its classes renamed."""
    confusion = Counter((true, predicted) for true, predicted in pairs if true is not None and predicted is not None)
    usual = {true: predicted for (true, predicted), _ in reversed(confusion.most_common())}
    crossed = {true: predicted for true, predicted in usual.items() if true != predicted}
    # A weak victim drains one class into another. Only a renaming keeps them apart.
    if not crossed or len(set(usual.values())) < len(usual):
        return
    total = sum(count for (true, _), count in confusion.items() if true in crossed)
    swapped = sum(confusion[pair] for pair in crossed.items())
    if wilson(swapped / total, total, _SURE)[0] > 0.5:
        true, predicted = next(iter(crossed.items()))
        raise InputError(
            f"The labels look swapped: texts matched to the victim's class {names[true]} are mostly classed as "
            f"{names[predicted]} ({swapped} of {total} texts cross over). Name the data's labels as the victim's "
            f"classes are named: {_some(names)}.",
            "victim",
        )


def _by_name(classes: Sequence[str]) -> Mapping[str, int]:
    return {_plain(name): number for number, name in enumerate(classes)}


def _plain(name: str) -> str:
    name = name.strip().casefold().removeprefix("label_")
    return _SPELLINGS.get(name, name)


def _some(names: Sequence[str]) -> str:
    return ", ".join(names if len(names) <= 10 else [*names[:10], "..."])
