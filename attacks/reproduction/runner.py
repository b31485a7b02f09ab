"""Trains the CNN and runs each experiment, keeping every finished one in a folder so that a new start resumes."""

import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from attacks.engine.attack import Attack
from attacks.engine.metrics.placement import EditMetrics, edit_metrics
from attacks.engine.recipes import METHODS, Recipe
from attacks.engine.sampling import draw_sample
from attacks.engine.text.words import digest
from attacks.engine.victims import load_victim
from attacks.engine.victims.cnn.training import train_cnn
from attacks.engine.victims.cnn.victim import Cnn
from attacks.errors import InputError
from attacks.progress import ReportProgress
from attacks.reproduction.plan import EXPERIMENTS, Workload
from attacks.reproduction.report import Outcomes, write_report

ProgressBar = Callable[[str, str], AbstractContextManager[ReportProgress]]  # (title, unit)


def reproduce(
    texts: Sequence[str],
    labels: Sequence[str],
    *,
    vectors: Path,
    neighbours: Path,
    size: Workload,
    folder: Path,
    progress_bar: ProgressBar,
) -> Path:
    """Returns the report's path."""
    recipes = {experiment.name: _with_lexicon(experiment.recipe, neighbours) for experiment in EXPERIMENTS}
    # A missing language model should come to light before the training, not after it.
    Attack(load_victim("imdb-cnn"), next(iter(recipes.values())))
    _claim(folder, [size, texts, labels, _checksum(vectors), _checksum(neighbours)])

    model = folder / "cnn.safetensors"
    if not model.exists():
        with progress_bar("Training", "step") as progress:
            _save(model, train_cnn(texts, labels, vectors=vectors, epochs=size.epochs, progress=progress).to_bytes())
    victim = Cnn.from_bytes(model.read_bytes())
    reviews = _correct_reviews(victim, texts, labels, max(size.black_box, size.white_box))

    outcomes: dict[str, Outcomes] = {}
    with progress_bar("Attacking", "experiment") as progress:
        for name, recipe in recipes.items():
            path = folder / f"{name}.json"
            if not path.exists():
                count = size.white_box if METHODS[recipe.method].white_box else size.black_box
                _save(path, json.dumps(_attack(Attack(victim, recipe), reviews[:count])).encode())
            outcomes[name] = [row and EditMetrics(*row) for row in json.loads(path.read_bytes())]
            progress(len(outcomes), len(recipes))
    return write_report(folder, outcomes, victim.accuracy or 0)


def _with_lexicon(recipe: Recipe, neighbours: Path) -> Recipe:
    return recipe if METHODS[recipe.method].white_box else replace(recipe, lexicon=str(neighbours))


def _claim(folder: Path, inputs: object) -> None:
    key, marker = hashlib.sha256(json.dumps(inputs).encode()).hexdigest().encode(), folder / "inputs.sha256"
    folder.mkdir(parents=True, exist_ok=True)
    if marker.exists() and marker.read_bytes() != key:
        raise InputError(f"{folder} holds results for other data or another size. Choose another folder.", "output")
    _save(marker, key)


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _correct_reviews(victim: Cnn, texts: Sequence[str], labels: Sequence[str], count: int) -> list[str]:
    digests = [digest(text) for text in texts]
    sample = draw_sample(victim, digests, labels, lambda indices: [texts[index] for index in indices], count=count)
    predicted = {i: victim.labels[int(victim.logits([texts[i]]).argmax())] for i in sample.indices}
    return [texts[i] for i, name in predicted.items() if name == sample.class_map[labels[i]]]


def _attack(attack: Attack, reviews: Sequence[str]) -> Outcomes:
    results = [attack.run(review) for review in reviews]
    if error := next((result.error for result in results if result.error), None):
        raise InputError(f"{attack.recipe.method} could not attack a review: {error}")
    return [edit_metrics(result.original, result.edits) if result.edits else None for result in results]


def _save(path: Path, content: bytes) -> None:
    """Writes the file whole or not at all, whenever the process is stopped."""
    partial = path.with_name(f"{path.name}.partial")
    partial.write_bytes(content)
    partial.replace(path)
