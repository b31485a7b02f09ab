import os
from contextlib import closing

import pytest

from tests.system.installation import Installation, new_database


@pytest.fixture
def installation(tmp_path):
    """A new installation, on PostgreSQL if the suite is, and otherwise on SQLite."""
    with new_database(os.environ.get("DATABASE_URL")) as url, closing(Installation(tmp_path, url)) as installed:
        yield installed
