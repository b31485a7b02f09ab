"""Every URL, as every kind of visitor."""

import re
from contextlib import contextmanager

import pytest
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext

from advstudy.accounts.tokens import make_token
from annotation.models import Answer
from attacks.services.deletion import delete_dataset, delete_run
from tests.advstudy.access_rules import ADMINISTRATOR, READER, RESEARCHER, RULES, VISITORS, VOLUNTEER
from tests.advstudy.world import World, content_of, every_url
from tests.conftest import signed_in

URLS = list(every_url())
WRITE = re.compile(r'(INSERT INTO|DELETE FROM|UPDATE) "(?!advstudy_token" SET "last_used_at")')


@pytest.fixture
def world(django_user_model):
    return World(django_user_model)


@contextmanager
def undone():
    """Yields the writes made in the block."""
    writes = []
    with transaction.atomic(), CaptureQueriesContext(connection) as queries:
        yield writes
        writes += [query["sql"][:60] for query in queries if WRITE.match(query["sql"])]
        transaction.set_rollback(True)


def refused(response):
    return response.status_code in (401, 403) or response.get("Location", "").startswith("/admin/login/?next=")


def client_for(visitor, world, users):
    if visitor >= READER:
        flags = {"is_staff": visitor >= RESEARCHER, "is_superuser": visitor == ADMINISTRATOR}
        client = signed_in(users.create_user("visitor", **flags))
        client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {make_token(user=client.user, name='script')[1]}"
        return client
    client = Client()
    client.user = None
    if visitor == VOLUNTEER:  # tries all that a volunteer has
        client.cookies["volunteer"] = client.cookies["sessionid"] = world.volunteer.token
        client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {world.volunteer.token}"
    return client


def test_every_url_has_a_stated_rule():
    assert sorted(url.name for url in URLS) == sorted(RULES)


@pytest.mark.parametrize("visitor", VISITORS, ids=["anonymous", "volunteer", "reader", "researcher", "administrator"])
def test_each_visitor_may_do_what_the_rules_say_and_no_more(visitor, world, django_user_model):
    client, faults = client_for(visitor, world, django_user_model.objects), []
    cookies = dict(client.cookies)
    for url in URLS:
        rule, path = RULES[url.name], world.paths(url, client.user)[0]
        for method in ("GET", "POST", "PATCH", "DELETE") if url.name.startswith("api:") else ("GET", "POST"):
            client.cookies.load(cookies)  # after signing out
            with undone() as writes:
                response = client.generic(method, path)
                content = content_of(response).decode(errors="replace") + str(response.headers)
            allowed = visitor >= (rule.looks if method == "GET" else rule.changes)
            secrets = [secret for secret in world.secrets if secret in content]
            checks = {
                "fails": response.status_code == 404 or response.status_code >= 500,
                "is refused": allowed and refused(response),
                "is let in": visitor < rule.looks and not refused(response) and response.status_code != 405,
                "is let through": not allowed
                and url.name.startswith("api:")
                and response.status_code not in (401, 403, 405),
                f"writes {writes}": writes and (method == "GET" or not allowed),
                "shows a secret": secrets and visitor < RESEARCHER and not url.name.startswith("volunteer:"),
                "has a lax policy": not strict(response.get("Content-Security-Policy", "")),
            }
            faults += [
                f"{method} {url.name} {fault} ({response.status_code})" for fault, found in checks.items() if found
            ]
    assert not faults, "\n".join(faults)


def strict(policy):
    return "default-src 'self'" in policy and not re.search(r"unsafe|\*|https?:", policy)


def test_no_other_site_can_post_with_a_signed_in_browser(world, administrator):
    forger = Client(enforce_csrf_checks=True)
    forger.cookies = administrator.cookies
    accepted = [
        url.name
        for url in URLS
        if forger.post(world.paths(url, administrator.user)[0]).status_code not in (401, 403, 405)
    ]
    # Another site cannot name the first three, and the others ignore a form that comes from one.
    assert accepted == [
        "volunteer:step",
        "volunteer:leave",
        "volunteer:review",
        "volunteer:study",
        "volunteer:invitation",
    ]


def test_a_wrong_token_opens_no_volunteer_page(world, client):
    for url in URLS:
        if url.name.startswith("volunteer:"):
            assert client.get(re.sub("[0-9a-f]{32}", "0" * 32, world.paths(url)[0])).status_code == 404


def test_signing_in_with_one_account_buys_no_more_guesses_at_another(django_user_model):
    for name in ("reader", "admin"):
        django_user_model.objects.create_user(name, password=f"{name}'s password")

    def sign_in(name, password):
        return Client().post("/admin/login/", {"username": name, "password": password}).status_code

    for _ in range(2):
        assert sign_in("reader", "reader's password") == 302
        assert sign_in("admin", "a guess") == 200
        for _ in range(4):
            sign_in("admin", "a guess")
    assert sign_in("admin", "admin's password") == 429


def test_signing_in_leads_to_no_other_site(django_user_model, client):
    django_user_model.objects.create_user("reader", password="secret")
    response = client.post("/admin/login/?next=//elsewhere.example/", {"username": "reader", "password": "secret"})
    assert response["Location"] == "/admin/"


def test_deleting_runs_data_sets_and_users_takes_no_answer(world, django_user_model, researcher, work_jobs):
    def answers():
        return content_of(researcher.get(f"/admin/studies/{world.study.pk}/results/answers/?texts=on"))

    before = answers()
    delete_run(world.runs[0])
    delete_dataset(world.runs[1].dataset)
    work_jobs()
    django_user_model.objects.exclude(pk=researcher.user.pk).delete()
    assert answers() == before
    assert before.count(b"V00") == Answer.objects.exclude(item=None).count() > 0  # surveys have a file of their own
    warning = researcher.get(f"/admin/studies/{world.study.pk}/delete/").text
    assert f"Every answer ({Answer.objects.count()})" in warning
