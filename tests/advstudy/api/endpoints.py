"""Every endpoint, as the published schema describes it."""

from functools import cache
from typing import NamedTuple

from django.test import Client


@cache
def published_schema():
    return Client(SERVER_NAME="localhost").get("/api/v1/schema").json()


class Endpoint(NamedTuple):
    method: str
    route: str  # after /api/v1/
    name: str
    for_researchers: bool
    extensions: list[str]

    def path(self, id=1, extension="csv"):
        return self.route.format(id=id, name="similarity", extension=extension)


def endpoints():
    for path, operations in published_schema()["paths"].items():
        for method, operation in operations.items():
            parameters = {each["name"]: each["schema"] for each in operation.get("parameters", [])}
            route, extensions = path.removeprefix("/api/v1/"), parameters.get("extension", {}).get("enum", [])
            yield Endpoint(method.upper(), route, operation["operationId"], "403" in operation["responses"], extensions)
