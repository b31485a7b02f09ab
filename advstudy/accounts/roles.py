"""Three roles, kept in Django's own two flags. Each may do all that the one before it may."""

from django.contrib.auth.models import AnonymousUser, User
from django.db import models


class Role(models.IntegerChoices):
    READER = 0, "Reader: looks and exports"
    RESEARCHER = 1, "Researcher: also uploads, attacks and runs studies"
    ADMINISTRATOR = 2, "Administrator: also manages people"


def role_of(user: User | AnonymousUser) -> Role:
    if user.is_superuser:
        return Role.ADMINISTRATOR
    return Role.RESEARCHER if user.is_staff else Role.READER


def give_role(user: User, role: Role) -> None:
    user.is_staff = role >= Role.RESEARCHER
    user.is_superuser = role >= Role.ADMINISTRATOR
    user.save()
