"""Asking for a victim to be trained, and deleting one. Nothing here loads a model."""

from attacks.errors import InputError
from attacks.jobs import queue
from attacks.models import UNFINISHED, Dataset, Job, Run, TrainedVictim
from attacks.services import catalogue


def check_training(*, dataset: Dataset, name: str) -> None:
    """Refuse now what would otherwise fail after minutes of training."""
    TrainedVictim(name=name).clean_fields(exclude=["trained_on", "labels", "accuracy", "weights"])
    if name in catalogue.victims():
        raise InputError(f"There is already a victim named “{name}”.", "name")
    if len(dataset.labels) < 2:
        raise InputError(f"Training needs texts of at least two classes, which “{dataset}” lacks.", "dataset")


def start_training(*, dataset: Dataset, name: str, vectors: str = "", seed: int = 0) -> Job:
    check_training(dataset=dataset, name=name)
    if vectors:
        catalogue.require(vectors, catalogue.vectors(), "vectors")
    arguments = {"dataset": dataset.pk, "name": name, "vectors": vectors, "seed": seed}
    return queue.enqueue(kind="train", title=f"Training {name}", arguments=arguments)


def delete_victim(victim: TrainedVictim) -> None:
    if Run.objects.filter(victim=victim.name, status__in=UNFINISHED).exists():
        raise InputError(f"A run is still attacking {victim}. Wait for it, or cancel it.")
    victim.delete()
