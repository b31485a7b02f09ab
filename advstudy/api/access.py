"""Who is calling, and what they may do."""

from typing import Any

from django.contrib.auth.models import User
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, NotAuthenticated
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from advstudy.accounts.roles import Role
from advstudy.accounts.tokens import use_token
from advstudy.models import Token


class TokenAuthentication(BaseAuthentication):
    """A dashboard session counts for nothing here, so no other site can make a browser call the API."""

    def authenticate(self, request: Request) -> tuple[User, Token]:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() not in ("bearer", "token"):
            raise NotAuthenticated("Send the header “Authorization: Bearer TOKEN”. Make a token at /admin/api/.")
        if token := use_token(secret.strip()):
            return token.user, token
        raise AuthenticationFailed("This token is unknown or revoked, or its user is switched off.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class ResearchersWrite(BasePermission):
    message = "This needs a researcher's token that is not read-only."
    open_to_readers: tuple[str, ...] = ("GET",)

    def has_permission(self, request: Any, view: Any) -> bool:
        if request.method not in view.allowed_methods:
            return True  # it gets a 405, as it would with any token
        return request.method in self.open_to_readers or request.auth.role >= Role.RESEARCHER


class ResearchersOnly(ResearchersWrite):
    open_to_readers = ()
