"""Clients with a token, which hold every response to the published schema."""

import json
import re

import pytest
from django.core.cache import cache as throttle_history
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from jsonschema import Draft202012Validator

from advstudy.accounts.tokens import make_token
from tests.advstudy.api.endpoints import published_schema


class Api:
    def __init__(self, user, **options):
        self.token, self.secret = make_token(user=user, name=f"test {user.tokens.count()}", **options)
        self.client = Client(headers={"Authorization": f"Bearer {self.secret}"})

    def get(self, path, status=200, **query):
        return self._checked(self.client.get(f"/api/v1/{path}", query), status)

    def post(self, path, status=200, /, **body):
        return self._checked(self.client.post(f"/api/v1/{path}", body, "application/json"), status)

    def patch(self, path, status=200, /, **body):
        return self._checked(self.client.patch(f"/api/v1/{path}", body, "application/json"), status)

    def delete(self, path, status=204):
        return self._checked(self.client.delete(f"/api/v1/{path}"), status)

    def upload(self, content, kind="texts", status=201):
        form = {"file": SimpleUploadedFile("file.csv", content), "kind": kind}
        return self._checked(self.client.post("/api/v1/uploads", form), status)

    def pages(self, path, **query):
        page = self.get(path, **query)
        yield page["results"]
        while page["next"]:
            page = self._checked(self.client.get(page["next"]), 200)
            yield page["results"]

    def all(self, path, **query):
        return [row for page in self.pages(path, **query) for row in page]

    def _checked(self, response, status):
        """JSON as Python values, an error without its wrapping, and anything else as bytes."""
        content = response.getvalue()
        assert response.status_code == status, content
        schema = published_schema()
        route = re.sub(r"<\w+:(\w+)>", r"{\1}", response.resolver_match.route).replace("{pk}", "{id}")
        promised = schema["paths"][f"/{route}"][response.request["REQUEST_METHOD"].lower()]["responses"][str(status)]
        if "content" not in promised:
            assert not content
            return None
        shape = promised["content"][response["Content-Type"].partition(";")[0]]["schema"]
        if response["Content-Type"] != "application/json":
            return content
        body = json.loads(content)
        Draft202012Validator(shape | {"components": schema["components"]}).validate(body)
        return body["error"] if status >= 400 else body


@pytest.fixture
def api_for(db):
    throttle_history.clear()
    return Api


@pytest.fixture
def api(api_for, researcher):
    return api_for(researcher.user)


@pytest.fixture
def reader_api(api_for, reader):
    return api_for(reader.user)
