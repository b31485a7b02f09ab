"""Who may open a dashboard page."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.decorators import user_passes_test
from django.core.exceptions import PermissionDenied
from django.views.decorators.cache import never_cache

from advstudy.accounts.roles import Role, role_of
from advstudy.views import View


def _at_least(role: Role) -> Callable[[View], View]:
    def is_allowed(user: Any) -> bool:
        if user.is_authenticated and role_of(user) < role:
            raise PermissionDenied  # to return False would send them to sign in again
        return user.is_authenticated

    return lambda view: never_cache(user_passes_test(is_allowed)(view))


reader = _at_least(Role.READER)
researcher = _at_least(Role.RESEARCHER)
administrator = _at_least(Role.ADMINISTRATOR)
