"""Making and recognising API tokens."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.utils import timezone

from advstudy.accounts.roles import Role, role_of
from advstudy.models import Token
from attacks.errors import InputError

PREFIX = "advstudy_"  # so that people and secret scanners can tell what a leaked one is
LAST_USE_PRECISION = timedelta(minutes=1)  # finer would turn every read into a write


def make_token(*, user: User, name: str, read_only: bool = False) -> tuple[Token, str]:
    """The token and its secret, which cannot be had again. A reader's token only reads, even after a promotion."""
    secret = PREFIX + secrets.token_hex(24)
    token = Token(user=user, name=name.strip(), digest=_digest(secret))
    token.read_only = read_only or role_of(user) == Role.READER
    token.clean_fields()
    try:
        with transaction.atomic():
            token.save()
    except IntegrityError:
        raise InputError(f"{user} already has a token called “{token}”.", "name") from None
    return token, secret


def find_token(secret: str) -> Token | None:
    """The token with this secret, unless it was revoked or its user is switched off."""
    return Token.objects.select_related("user").filter(digest=_digest(secret), user__is_active=True).first()


def use_token(secret: str) -> Token | None:
    token = find_token(secret)
    now = timezone.now()
    if token and (token.last_used_at is None or now - token.last_used_at > LAST_USE_PRECISION):
        Token.objects.filter(pk=token.pk).update(last_used_at=now)
    return token


def _digest(secret: str) -> str:
    # The secret is random, so there is no guessing to slow down with a password hasher.
    return hashlib.sha256(secret.encode()).hexdigest()
