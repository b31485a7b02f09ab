"""Who may open a dashboard page."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.views.decorators.cache import never_cache

from advstudy.accounts.roles import Role, role_of
from advstudy.views import View


def _at_least(role: Role) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
            if role_of(request.user) < role:
                raise PermissionDenied
            return view(request, **kwargs)

        return never_cache(login_required(guarded))

    return decorate


reader = _at_least(Role.READER)
researcher = _at_least(Role.RESEARCHER)
administrator = _at_least(Role.ADMINISTRATOR)
