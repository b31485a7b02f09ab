"""What a database or a backup holds, in the terms that people care about."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import Model

from annotation.models import Answer, Study
from attacks.models import Dataset, Run, TrainedVictim

COUNTED: dict[str, type[Model]] = {
    "answers": Answer,
    "studies": Study,
    "runs": Run,
    "data_sets": Dataset,
    "victims": TrainedVictim,
    "accounts": User,
}


def in_database() -> dict[str, int]:
    return {name: model._base_manager.count() for name, model in COUNTED.items()}


def in_backup(header: dict[str, Any]) -> dict[str, int]:
    return {name: header["rows"][model._meta.db_table] for name, model in COUNTED.items()}


def in_words(counts: dict[str, Any]) -> str:
    return ", ".join(f"{name.replace('_', ' ')}: {counts[name]:,}" for name in COUNTED)
