"""The real settings, in a home of their own, so that no test touches a user's data or broker."""

import atexit
import os
import shutil
import tempfile

os.environ["ADVSTUDY_HOME"] = tempfile.mkdtemp(prefix="advstudy-test-")
os.environ.pop("CELERY_BROKER_URL", None)
atexit.register(shutil.rmtree, os.environ["ADVSTUDY_HOME"], ignore_errors=True)

from advstudy.settings import *  # noqa: E402, F403
from advstudy.settings import DATABASES, HOME  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, because threads and locks behave differently in memory.
    DATABASES["default"]["TEST"] = {"NAME": str(HOME / "test.sqlite3")}
