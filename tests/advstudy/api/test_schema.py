import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.validation import validate_schema
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from advstudy.api.urls import router
from attacks.models import Job, TrainedVictim
from tests.annotation.factories import answer, arrive, make_draft, make_runs, open_study
from tests.samples import as_csv, reviews

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
    checks.negative_data_rejection,
]


def test_the_schema_is_valid_complete_and_made_without_a_warning():
    GENERATOR_STATS.reset()
    schema = SchemaGenerator().get_schema(public=True)
    assert not GENERATOR_STATS
    validate_schema(schema)
    assert sum(map(len, schema["paths"].values())) == sum(
        len(url.callback.actions.keys() - {"head"}) for url in router.urls
    )
    assert "'nullable'" not in str(schema)  # OpenAPI 3.1 would pass over it


@pytest.fixture
def application(real_ids):
    """The real one, but leaving the test's transaction open, as Django's test client does."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield get_wsgi_application()
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


@pytest.fixture
def real_ids(api):
    """Made-up ids would meet nothing but 404s."""
    runs = make_runs(sources=40)
    study = open_study(runs, entry="invitation")
    TrainedVictim.objects.create(name="similarity", accuracy=0.5)
    return {
        "uploads": [api.upload(as_csv(reviews(3)))["id"]],
        "jobs": [Job.objects.get().pk],
        "datasets": [runs[0].dataset_id],
        "runs": [run.pk for run in runs],
        "studies": [study.pk, make_draft(runs).pk],
        "volunteers": [answer(arrive(study)).pk],
    }


def test_generated_requests_meet_no_server_error_and_no_departure_from_the_schema(api, application, real_ids):
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema", application)
    statuses = set()

    @settings(max_examples=4, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(data=st.data())
    def probe(operation, mode, data):
        case = data.draw(operation.as_strategy(mode))
        if case.media_type == "multipart/form-data" and isinstance(case.body, dict) and "" in case.body.values():
            return  # Werkzeug writes an empty field in a way that Django's parser passes over
        if mode == GenerationMode.POSITIVE:
            aim(case, data.draw)
        with transaction.atomic():
            response = case.call_and_validate(headers={"Authorization": f"Bearer {api.secret}"}, checks=CHECKS)
            transaction.set_rollback(True)
        statuses.add(response.status_code)

    def aim(case, draw):
        body = case.body if isinstance(case.body, dict) else {}
        for part, key, choices in [
            (case.path_parameters, "id", real_ids.get(case.path.split("/")[3])),
            (case.path_parameters, "name", ["similarity"]),
            (body, "dataset", real_ids["datasets"]),
            (body, "runs", [real_ids["runs"]]),
        ]:
            if key in part:
                part[key] = draw(st.sampled_from(choices))

    for found in schema.get_all_operations():
        operation = found.ok()
        probe(operation, GenerationMode.POSITIVE)
        if operation.query or operation.body:
            probe(operation, GenerationMode.NEGATIVE)
    assert statuses >= {200, 201, 202, 204, 400, 409}
