"""What a database or a backup holds, in the terms that people care about."""

from typing import Any

from django.contrib.auth.models import User
from django.db import connection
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
    """The database may be an older one, or have no tables yet."""
    present = connection.introspection.table_names()
    return {
        name: model._base_manager.count() if model._meta.db_table in present else 0 for name, model in COUNTED.items()
    }


def in_backup(header: dict[str, Any]) -> dict[str, int]:
    return {name: header["rows"].get(model._meta.db_table, 0) for name, model in COUNTED.items()}


def in_words(counts: dict[str, Any]) -> str:
    return ", ".join(f"{name.replace('_', ' ')}: {counts[name]:,}" for name in COUNTED)
