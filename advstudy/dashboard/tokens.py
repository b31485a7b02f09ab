"""One's own API tokens."""

from typing import Any, cast

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from advstudy.accounts.roles import Role, role_of
from advstudy.accounts.tokens import make_token
from advstudy.dashboard.access import reader
from advstudy.dashboard.forms import errors_into
from advstudy.models import Token
from annotation.views.links import public_link


class TokenForm(forms.ModelForm):
    class Meta:
        model = Token
        fields = ("name", "read_only")
        labels = {"read_only": "Only for reading and exporting"}


@reader
def tokens(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = TokenForm(request.POST or None)
    context: dict[str, Any] = {"tokens": user.tokens.all(), "check": public_link(request, reverse("api:start-me"))}
    if form.is_valid():
        with errors_into(form):
            # Shown in this very response: a redirect would have to keep the secret in a cookie or the session.
            context["made"], context["secret"] = make_token(user=user, **form.cleaned_data)
            form = TokenForm()
    if role_of(user) == Role.READER:
        del form.fields["read_only"]
    return render(request, "dashboard/tokens.html", context | {"form": form})


@reader
@require_POST
def token_revoke(request: HttpRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(Token, pk=pk, user=request.user)
    token.delete()
    messages.success(request, f"Revoked {token}.")
    return redirect("dashboard:tokens")


urlpatterns = [
    path("api/", tokens, name="tokens"),
    path("api/<int:pk>/revoke/", token_revoke, name="token_revoke"),
]
