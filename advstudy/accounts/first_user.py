"""The first account, so that a new installation can be signed in to without a default password."""

from django.conf import settings
from django.contrib.auth.models import User

from advstudy.server.secret_files import kept_secret

FIRST_USER = "admin"
PASSWORD_FILE = settings.HOME / "admin-password"


def first_password() -> str | None:
    """Make the first account if there is none, and give its generated password for as long as that still holds."""
    if not User.objects.exists():
        User.objects.create_superuser(FIRST_USER, password=kept_secret(PASSWORD_FILE, size=12))
    elif not PASSWORD_FILE.exists():
        return None
    password = kept_secret(PASSWORD_FILE)
    user = User.objects.filter(username=FIRST_USER).first()
    return password if user and user.check_password(password) else None
