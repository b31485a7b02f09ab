"""A database that has applied a migration never runs it again, so an edit would split users in two. Add a new one."""

import hashlib
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
# Each release adds its own, with the start of their SHA-256.
RELEASED = {
    "advstudy/migrations/0001_initial.py": "688c2da01dacdab0",
    "annotation/migrations/0001_initial.py": "02fbcaa18fbde032",
    "attacks/migrations/0001_initial.py": "9488cb7d923ab967",
}


@pytest.mark.parametrize("path", RELEASED)
def test_a_released_migration_is_as_it_was_released(path):
    assert hashlib.sha256((ROOT / path).read_bytes()).hexdigest().startswith(RELEASED[path])
