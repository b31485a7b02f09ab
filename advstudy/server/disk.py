"""Noticing a full disk, on which pages can still be read and nothing can be saved."""

import logging
from pathlib import Path
from tempfile import TemporaryFile

from django.conf import settings
from django.db import connection

logger = logging.getLogger(__name__)

TRIAL_BYTES = 64 * 1024  # more than an answer takes

_logged = ""


def disk_trouble() -> str:
    """Empty if all is well. It tries a write, since a quota or a read-only disk does not show as a lack of space."""
    folder = Path(connection.settings_dict["NAME"]).parent if connection.vendor == "sqlite" else settings.HOME
    try:
        with TemporaryFile(dir=folder) as trial:
            trial.write(bytes(TRIAL_BYTES))
    except OSError as error:
        return f"The disk that holds {folder} is full or cannot be written ({error.strerror}). Nothing can be saved."
    return ""


def log_disk_trouble() -> None:
    """The sweeper's chore. It speaks once, since the log may be on that disk."""
    global _logged
    if (trouble := disk_trouble()) and trouble != _logged:
        logger.error(trouble)
    _logged = trouble
