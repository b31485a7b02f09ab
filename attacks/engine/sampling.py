"""Chooses the texts of a run, and checks that the victim and the data speak of the same classes."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from attacks.engine.metrics.intervals import wilson
from attacks.errors import InputError

CHECKED = 50  # texts on which labels are checked, however few are wanted
_BATCH = 50
_BAD_TEXTS = 4  # so many failures may be the fault of the texts, however few were tried
_SURE = 2.576  # the critical value for 99%
_SPELLINGS = {"neg": "negative", "pos": "positive", "neu": "neutral"}


Reader = Callable[[list[int]], Sequence[str]]  # the texts at some indices


class Classifier(Protocol):
    @property
    def labels(self) -> Sequence[str]: ...
    def predict(self, texts: Sequence[str]) -> np.ndarray: ...
    def trained_on(self, digest: int) -> bool: ...


class Sample(NamedTuple):
    indices: list[int]  # into the data, in the order of attack; texts that will be skipped are among them
    classes: dict[str, int | None]  # a label of the data -> the victim's class; none for "", the unknown label
    training_texts_left_out: int


def draw_sample(
    victim: Classifier,
    digests: Sequence[int],
    labels: Sequence[str],
    read: Reader,
    *,
    count: int | None = None,
    seed: int = 0,
    target: str | None = None,
    include_training_texts: bool = False,
    progress: Callable[[int, int], object] = lambda done, total: None,
) -> Sample:
    """Texts in seeded order, up to the `count`th that the victim gets right.

    A targeted run leaves out the texts that already belong to the target class.
    """
    classes: dict[str, int | None] = {"": None, **match_classes(set(labels) - {""}, victim.labels)}
    target_class = None if target is None else find_class(target, victim.labels)
    order = np.random.default_rng(seed).permutation(len(labels)).tolist()
    unseen = [index for index in order if include_training_texts or not victim.trained_on(digests[index])]
    if not unseen:
        raise InputError("The victim was trained on every one of these texts, and such texts are left out.", "dataset")

    predictions = dict(_predictions(victim, unseen[:CHECKED], read))
    _check_working(victim, [index for index, seen in predictions.items() if seen is None], len(predictions), read)
    _check_labels([(classes[labels[index]], seen) for index, seen in predictions.items()], victim.labels)
    indices = [index for index in unseen if target is None or classes[labels[index]] != target_class]
    if not indices:
        raise InputError(f"Every text already belongs to the target class, {target}.", "target")
    if count is not None and count < len(indices):
        later = _predictions(victim, [index for index in indices if index not in predictions], read)
        correct = 0
        for size, index in enumerate(indices, 1):
            predicted = predictions[index] if index in predictions else next(later)[1]
            correct += predicted not in (None, target_class) and classes[labels[index]] in (None, predicted)
            progress(correct, count)
            if correct == count:
                indices = indices[:size]
                break
    return Sample(indices, classes, len(order) - len(unseen))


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


def _by_name(classes: Sequence[str]) -> Mapping[str, int]:
    return {_plain(name): number for number, name in enumerate(classes)}


def _plain(name: str) -> str:
    name = name.strip().casefold().removeprefix("label_")
    return _SPELLINGS.get(name, name)


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:10]) + ", ..." * (len(names) > 10)


def _predictions(victim: Classifier, indices: list[int], read: Reader) -> Iterator[tuple[int, int | None]]:
    for start in range(0, len(indices), _BATCH):
        batch = indices[start : start + _BATCH]
        yield from zip(batch, _classify(victim, read(batch)), strict=True)


def _classify(victim: Classifier, texts: Sequence[str]) -> list[int | None]:
    """A text on which the victim fails has no class. It stays in the sample, where its attack will report the error."""
    try:
        return victim.predict(texts).argmax(axis=1).tolist()
    except InputError:
        raise
    except Exception:
        return [None] if len(texts) == 1 else [found for text in texts for found in _classify(victim, [text])]


def _check_working(victim: Classifier, failed: list[int], tried: int, read: Reader) -> None:
    if len(failed) > max(tried / 2, _BAD_TEXTS):
        try:
            victim.predict(read(failed[:1]))
        except Exception as error:
            problem = f"The victim failed on {len(failed)} of the first {tried} texts: {type(error).__name__}: {error}"
            raise InputError(problem, "victim") from error


def _check_labels(pairs: Sequence[tuple[int | None, int | None]], names: Sequence[str]) -> None:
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
