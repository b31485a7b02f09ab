"""The folder that holds all state. The engine needs it too, so nothing here needs Django."""

import os
from pathlib import Path

from platformdirs import user_data_path


def open_home() -> Path:
    home = Path(os.environ.get("ADVSTUDY_HOME") or user_data_path("advstudy")).expanduser().resolve()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home
