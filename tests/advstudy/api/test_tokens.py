import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from advstudy.accounts.roles import Role, give_role
from advstudy.models import Token
from tests.advstudy.api.endpoints import endpoints

PRIVATE_READS = {"read_upload", "read_links", "list_invitations", "export_payments"}


def me(secret):
    return Client().get("/api/v1/me", headers={"Authorization": f"Bearer {secret}"})


def address(endpoint):
    return "/api/v1/" + endpoint.path()


def test_a_token_is_shown_once_and_only_its_hash_is_kept(researcher):
    secret = researcher.post("/admin/api/", {"name": "laptop"}).context["secret"]
    assert me(secret).json() == {"username": "researcher", "token": "laptop", "role": "researcher"}
    page = researcher.get("/admin/api/").text
    assert "laptop" in page and "Never" not in page and secret not in page
    assert secret[-20:] not in str(list(Token.objects.values())) + str(dict(researcher.session))


def test_sending_the_form_again_makes_no_second_token(researcher):
    researcher.post("/admin/api/", {"name": "laptop"})
    assert "already has a token" in researcher.post("/admin/api/", {"name": "laptop"}).text
    assert Token.objects.count() == 1


def test_only_its_owner_revokes_a_token(api, researcher, reader):
    assert reader.post(f"/admin/api/{api.token.pk}/revoke/").status_code == 404
    api.get("me")
    researcher.post(f"/admin/api/{api.token.pk}/revoke/")
    assert api.get("me", 401)["code"] == "not_authenticated"


def test_a_token_follows_its_user_down(api, researcher):
    give_role(researcher.user, Role.READER)
    assert api.get("me")["role"] == "reader"
    researcher.user.is_active = False
    researcher.user.save()
    api.get("me", 401)


def test_a_readers_token_still_only_reads_after_a_promotion(reader):
    secret = reader.post("/admin/api/", {"name": "notebook"}).context["secret"]
    give_role(reader.user, Role.RESEARCHER)
    assert me(secret).json()["role"] == "reader"


def test_reading_does_not_write_every_time(api, django_assert_num_queries):
    api.get("me")
    with django_assert_num_queries(1):
        api.get("me")


def test_every_endpoint_needs_a_token_and_a_session_is_none(researcher):
    assert {researcher.generic(e.method, address(e)).status_code for e in endpoints()} == {401}


def test_a_read_only_token_changes_nothing_and_sees_nothing_private(api_for, researcher):
    client = api_for(researcher.user, read_only=True).client
    for endpoint in endpoints():
        refused = client.generic(endpoint.method, address(endpoint)).status_code == 403
        assert refused == (endpoint.method != "GET" or endpoint.name in PRIVATE_READS), endpoint.route
        assert refused == endpoint.for_researchers, endpoint.route


def test_the_command_prints_a_token(researcher):
    call_command("add_token", "researcher", stdout=(plain := StringIO()))
    assert me(plain.getvalue().strip()).json()["role"] == "researcher"
    call_command("add_token", "researcher", "--name", "ci", "--read-only", "--json", stdout=(output := StringIO()))
    assert me(json.loads(output.getvalue())["token"]).json()["role"] == "reader"
    with pytest.raises(CommandError, match="add_user"):
        call_command("add_token", "nobody")
