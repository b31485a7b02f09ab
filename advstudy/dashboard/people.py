"""Signing in, and the accounts that may."""

from django import forms
from django.contrib import messages
from django.contrib.auth import views as auth_views
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse_lazy

from advstudy.accounts.roles import Role, give_role, role_of
from advstudy.dashboard.access import administrator


def _role_field() -> forms.Field:
    return forms.TypedChoiceField(
        choices=Role.choices, coerce=lambda value: Role(int(value)), initial=Role.RESEARCHER, widget=forms.RadioSelect
    )


class NewPersonForm(UserCreationForm):
    role = _role_field()


class PersonForm(forms.Form):
    role = _role_field()
    active = forms.BooleanField(label="May sign in and use their API tokens", required=False)
    password = forms.CharField(
        label="New password",
        required=False,
        strip=False,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="Leave empty to keep the present one.",
    )


@administrator
def people(request: HttpRequest) -> HttpResponse:
    rows = [(person, role_of(person).name.capitalize()) for person in User.objects.order_by("username")]
    return render(request, "dashboard/people.html", {"people": rows})


@administrator
def person_new(request: HttpRequest) -> HttpResponse:
    form = NewPersonForm(request.POST or None)
    if form.is_valid():
        give_role(form.save(), form.cleaned_data["role"])
        return redirect("dashboard:people")
    return render(request, "dashboard/person.html", {"form": form, "title": "Add a person", "submit": "Add"})


@administrator
def person(request: HttpRequest, pk: int) -> HttpResponse:
    # Not one's own account, so that an administrator always remains.
    person = get_object_or_404(User.objects.exclude(username=request.user.get_username()), pk=pk)
    form = PersonForm(request.POST or None, initial={"role": role_of(person), "active": person.is_active})
    if form.is_valid():
        person.is_active = form.cleaned_data["active"]
        if password := form.cleaned_data["password"]:
            person.set_password(password)
        give_role(person, form.cleaned_data["role"])
        messages.success(request, f"Saved {person}.")
        return redirect("dashboard:people")
    return render(request, "dashboard/person.html", {"form": form, "title": person.username})


change_password = auth_views.PasswordChangeView.as_view(
    template_name="dashboard/form_page.html", success_url=reverse_lazy("dashboard:home")
)

urlpatterns = [
    path("login/", auth_views.LoginView.as_view(template_name="dashboard/login.html"), name="login"),
    path("logout/", auth_views.LogoutView.as_view(), name="logout"),
    path("password/", change_password, name="password"),
    path("people/", people, name="people"),
    path("people/new/", person_new, name="person_new"),
    path("people/<int:pk>/", person, name="person"),
]
