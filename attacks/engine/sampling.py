"""Chooses the texts of a run."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from attacks.engine.classes import ClassMap, UnclearClasses, find_class, match_classes
from attacks.engine.victims.base import winners
from attacks.errors import InputError
from attacks.progress import ReportProgress

CHECKED = (50, 200, 800)  # texts on which labels are checked however few are wanted, and then more while in doubt
_BATCH = 50
_BAD_TEXTS = 4  # so many failures may be the fault of the texts, however few were tried


Reader = Callable[[list[int]], Sequence[str]]  # the texts at some indices


class Classifier(Protocol):
    @property
    def labels(self) -> Sequence[str]: ...
    def predict(self, texts: Sequence[str]) -> np.ndarray: ...
    def trained_on(self, digest: int) -> bool: ...


class Sample(NamedTuple):
    indices: list[int]  # into the data, in the order of attack; texts that will be skipped are among them
    class_map: ClassMap  # without "", the unknown label
    training_texts_left_out: int


def draw_sample(
    victim: Classifier,
    digests: Sequence[int],
    labels: Sequence[str],
    read: Reader,
    *,
    only: Sequence[int] | None = None,
    count: int | None = None,
    seed: int = 0,
    target: str | None = None,
    class_map: Mapping[str, str] = {},
    include_training_texts: bool = False,
    progress: ReportProgress = lambda done, total: None,
) -> Sample:
    """Texts in seeded order, or `only` these in their own, up to the `count`th that the victim gets right.

    A targeted run leaves out the texts that already belong to the target class.
    """
    target_class = None if target is None else find_class(target, victim.labels)
    order = np.random.default_rng(seed).permutation(len(labels)).tolist()
    seen = set() if include_training_texts else {index for index in order if victim.trained_on(digests[index])}
    # A text without a label counts as rightly classified, which would inflate the accuracy of those that have one.
    wanted = ([index for index in order if labels[index]] or order) if only is None else only
    unseen = [index for index in wanted if index not in seen]
    if not unseen:
        raise InputError("The victim was trained on every one of these texts, and such texts are left out.", "dataset")

    class_map, predictions = _matched(victim, labels, [i for i in order if i not in seen], read, class_map)
    classes = {"": None} | {label: victim.labels.index(name) for label, name in class_map.items()}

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
    return Sample(indices, class_map, len(wanted) - len(unseen))


def _matched(
    victim: Classifier, labels: Sequence[str], order: list[int], read: Reader, chosen: Mapping[str, str]
) -> tuple[ClassMap, dict[int, int | None]]:
    """The class of each label, and the predictions that it took to be sure."""
    predictions: dict[int, int | None] = {}
    for size in CHECKED:
        predictions.update(_predictions(victim, order[len(predictions) : size], read))
        _check_working(victim, [index for index, seen in predictions.items() if seen is None], len(predictions), read)
        evidence = Counter(
            (labels[index], victim.labels[seen])
            for index, seen in predictions.items()
            if labels[index] and seen is not None
        )
        try:
            class_map = match_classes(set(labels) - {""}, victim.labels, evidence, chosen)
        except UnclearClasses as error:
            if size < CHECKED[-1]:
                continue
            example = f"{min(filter(None, labels))}={victim.labels[0]}"
            remedy = f"Say which is which in the class map (--class-map), as in “{example}”, or choose another victim."
            raise InputError(f"{error} {remedy}", "class_map") from None
        if chosen or 3 * sum(evidence[pair] for pair in class_map.items()) >= 2 * evidence.total():
            break
    return class_map, predictions


def _predictions(victim: Classifier, indices: list[int], read: Reader) -> Iterator[tuple[int, int | None]]:
    for start in range(0, len(indices), _BATCH):
        batch = indices[start : start + _BATCH]
        yield from zip(batch, _classify(victim, read(batch)), strict=True)


def _classify(victim: Classifier, texts: Sequence[str]) -> list[int | None]:
    """A text on which the victim fails has no class. It stays in the sample, where its attack will report the error."""
    try:
        return winners(victim.predict(texts))
    except InputError:
        raise
    except Exception:
        return [None] if len(texts) == 1 else [found for text in texts for found in _classify(victim, [text])]


def _check_working(victim: Classifier, failed: list[int], tried: int, read: Reader) -> None:
    if len(failed) > max(tried / 2, _BAD_TEXTS):
        try:
            if winners(victim.predict(read(failed[:1]))) != [None]:
                return
        except Exception as error:
            problem = f"The victim failed on {len(failed)} of the first {tried} texts: {type(error).__name__}: {error}"
            raise InputError(problem, "victim") from error
        raise InputError(
            f"The victim named none of its classes ({', '.join(victim.labels)}) for {len(failed)} of the first "
            f"{tried} texts. Check its prompt and its classes.",
            "victim",
        )
