from django.contrib.auth.models import User
from django.urls import reverse

from advstudy.accounts.roles import Role, role_of

PASSWORD = "a long and unusual phrase"


def sign_in(client, password):
    return client.post(reverse("dashboard:login"), {"username": "colleague", "password": password})


def test_an_administrator_adds_a_person_changes_their_role_and_switches_them_off(administrator, client):
    new = {"username": "colleague", "password1": PASSWORD, "password2": PASSWORD, "role": Role.READER}
    administrator.post(reverse("dashboard:person_new"), new)
    person = User.objects.get(username="colleague")
    assert role_of(person) == Role.READER
    assert sign_in(client, PASSWORD).url == reverse("dashboard:home")

    administrator.post(reverse("dashboard:person", args=[person.pk]), {"role": Role.RESEARCHER})
    person.refresh_from_db()
    assert role_of(person) == Role.RESEARCHER
    assert client.get(reverse("dashboard:people")).url.startswith(reverse("dashboard:login"))


def test_an_administrator_cannot_demote_themselves(administrator):
    own_page = reverse("dashboard:person", args=[administrator.user.pk])
    assert administrator.post(own_page, {"role": Role.READER}).status_code == 404


def test_guessing_passwords_is_stopped(client, django_user_model):
    django_user_model.objects.create_user("colleague", password=PASSWORD)
    for _ in range(10):
        sign_in(client, "wrong")
    assert sign_in(client, PASSWORD).status_code == 429
