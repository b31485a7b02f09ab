"""The API may gain routes and keys, but nothing that 0.1.0 had may go, change its type or become required.

api-schema.json is 0.1.0's OpenAPI schema without its prose, and api-replies.json is what 0.1.0 gave `Tour`.
Neither is ever edited.
"""

import json
import re
from pathlib import Path
from typing import NamedTuple

import pytest
from django.test import Client

from advstudy.accounts.tokens import make_token
from tests.released.api_tour import Tour

SCHEMA = json.loads(Path(__file__).with_name("api-schema.json").read_text())
REPLIES = json.loads(Path(__file__).with_name("api-replies.json").read_text())
OPERATIONS = [(method, path) for path, methods in SCHEMA["paths"].items() for method in methods]
ANY_TYPE = {"object", "array", "string", "boolean", "number", "integer", "null"}


class Key(NamedTuple):
    types: set[str]
    choices: set
    required: bool


def alternatives(shape, schema):
    if "$ref" in shape:
        return alternatives(schema["components"]["schemas"][shape["$ref"].rpartition("/")[2]], schema)
    parts = [part for word in ("allOf", "oneOf", "anyOf") for part in shape.get(word, [])]
    return [each for part in parts for each in alternatives(part, schema)] or [shape]


def keys_of(shape, schema, path="", required=True):
    keys, types, choices = {}, set(), set()
    for each in alternatives(shape, schema):
        named = each.get("type", ANY_TYPE)
        types |= {named} if isinstance(named, str) else set(named)
        choices |= set(each.get("enum", []))
        for name, inner in each.get("properties", {}).items():
            keys |= keys_of(inner, schema, f"{path}.{name}", name in each.get("required", []))
        for word in ("items", "additionalProperties"):
            if isinstance(each.get(word), dict):
                keys |= keys_of(each[word], schema, f"{path}[]", required=False)
    return keys | {path: Key(types | {"integer"} if "number" in types else types, choices - {None}, required)}


def taken(operation, schema):
    keys = {}
    for parameter in operation.get("parameters", []):
        keys |= keys_of(parameter["schema"], schema, f"?{parameter['name']}", parameter.get("required", False))
    body = operation.get("requestBody", {})
    for kind, content in body.get("content", {}).items():
        keys |= keys_of(content["schema"], schema, kind, body.get("required", False))
    return keys


def given(operation, schema):
    keys = {}
    for status, response in operation["responses"].items():
        keys[status] = Key(set(), set(), required=True)
        for kind, content in response.get("content", {}).items():
            keys |= keys_of(content["schema"], schema, f"{status} {kind}")
    return keys


def breaches(method, path, schema):
    old, new = SCHEMA["paths"][path][method], schema["paths"][path][method]
    if old["operationId"] != new["operationId"]:
        yield "has another id"
    took, takes = taken(old, SCHEMA), taken(new, schema)
    gave, gives = given(old, SCHEMA), given(new, schema)
    yield from (f"no longer takes {name}" for name in took.keys() - takes.keys())
    yield from (f"no longer gives {name}" for name in gave.keys() - gives.keys())
    for name, key in takes.items():
        parent = name.rpartition(".")[0]
        if key.required and (not parent or parent in took) and not (name in took and took[name].required):
            yield f"now requires {name}"
        if name in took and (took[name].types - key.types or (key.choices and took[name].choices - key.choices)):
            yield f"takes less as {name}"
    for name in gave.keys() & gives.keys():
        if gives[name].types - gave[name].types:
            yield f"gives another type as {name}"
        if gave[name].required and not gives[name].required:
            yield f"may leave out {name}"


@pytest.fixture
def schema(client):
    return client.get("/api/v1/schema").json()


def client_of(user, **options):
    return Client(headers={"Authorization": f"Bearer {make_token(user=user, name='script', **options)[1]}"})


def test_the_schema_promises_all_that_it_did(schema):
    assert [
        f"{method} {path} {breach}" for method, path in OPERATIONS for breach in breaches(method, path, schema)
    ] == []


@pytest.mark.parametrize(
    ("shape", "change", "breach"),
    [
        ("Run", lambda run: run["properties"].pop("size"), "no longer gives 201 application/json.results[].size"),
        ("Run", lambda run: run["required"].remove("size"), "may leave out 201 application/json.results[].size"),
        ("Run", lambda run: run["properties"].update(id={}), "gives another type as 201 application/json.results[].id"),
        ("NewRunsRequest", lambda body: body["required"].append("seed"), "now requires application/json.seed"),
        ("NewRunsRequest", lambda body: body["properties"].pop("seed"), "no longer takes application/json.seed"),
    ],
)
def test_a_breach_is_noticed(schema, shape, change, breach):
    change(schema["components"]["schemas"][shape])
    assert list(breaches("post", "/api/v1/runs", schema)) == [breach]


def test_each_endpoint_needs_the_role_that_it_did(researcher):
    client = client_of(researcher.user, read_only=True)
    for method, path in OPERATIONS:
        refused = client.generic(method.upper(), re.sub("{.*?}", "1", path)).status_code == 403
        assert refused == ("403" in SCHEMA["paths"][path][method]["responses"]), (method, path)


def test_real_replies_hold_all_that_they_did(researcher, work_jobs):
    seen, lost = Tour(client_of(researcher.user), work_jobs).go(), []
    for request, old in REPLIES.items():
        assert seen[request]["reply"] == old["reply"], request
        keys = seen[request]["keys"]
        lost += [(request, key) for key, kind in old["keys"].items() if key not in keys or (kind and keys[key] != kind)]
    assert lost == []
