import io
import shutil
from pathlib import Path

import pytest
from django.test import Client
from hypothesis import settings

from attacks.jobs import queue
from attacks.models import Dataset, Job, Status
from attacks.services.imports.texts import import_texts
from tests.samples import as_csv, reviews
from tests.stand_in import standing_in

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# Like the browser's tests, these are slow and are about something else.
ONE_DATABASE_WILL_DO = {
    f"test_{name}" for name in ("slow_clients", "package", "start_up", "demo", "bombs", "panels", "manual_programs")
}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """So that `-m database` picks the tests that are worth running again on the other database."""
    for item in items:
        stores = {"db", "transactional_db", "installation"} & set(item.fixturenames) or item.get_closest_marker(
            "django_db"
        )
        if stores and "browser" not in item.fixturenames and item.path.stem not in ONE_DATABASE_WILL_DO:
            item.add_marker("database")


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the real corpora in ../shared/data")
    return folder


def signed_in(user):
    client = Client()
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    client.user = user
    return client


@pytest.fixture
def researcher(django_user_model):
    """A client that is signed in as a researcher; `.user` is the account."""
    return signed_in(django_user_model.objects.create_user("researcher", is_staff=True))


@pytest.fixture
def reader(django_user_model):
    return signed_in(django_user_model.objects.create_user("reader"))


@pytest.fixture
def administrator(django_user_model):
    return signed_in(django_user_model.objects.create_superuser("administrator"))


@pytest.fixture
def make_dataset(db):
    """Call it with (text, label) rows."""

    def make(rows, name="reviews"):
        return Dataset.objects.get(pk=import_texts(file=io.BytesIO(as_csv(rows)), name=name)["dataset"])

    return make


@pytest.fixture
def dataset(make_dataset):
    """Forty of the bundled reviews."""
    return make_dataset(reviews(40))


@pytest.fixture
def work_jobs(db):
    """Call it to do every waiting job in this process, as a worker would."""

    def work():
        while job := Job.objects.filter(status=Status.WAITING).first():
            queue.work(job.pk, as_its_command=True)

    return work


@pytest.fixture(scope="module")
def browser():
    """Chromium through Playwright. Its event loop makes Django's ORM refuse this thread, hence the variable."""
    from playwright.sync_api import sync_playwright

    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if path is None:
        pytest.skip("needs Chromium on PATH")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def stand_in(monkeypatch):
    """An endpoint for which a text is positive if it says "superb". Retries hardly wait."""
    monkeypatch.setattr("attacks.engine.remote.retries.FIRST_WAIT", 0.001)
    with standing_in() as server:
        yield server
