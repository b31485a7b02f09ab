from django.urls import include, path

from advstudy.api import reference
from advstudy.api.endpoints import routes
from advstudy.api.sections import (
    answers,
    catalogue,
    datasets,
    jobs,
    results,
    runs,
    studies,
    uploads,
    victims,
    volunteers,
)

SECTIONS = [catalogue, uploads, jobs, datasets, victims, runs, studies, volunteers, answers, results]
ENDPOINTS = [endpoint for section in SECTIONS for endpoint in section.api.endpoints]

app_name = "api"
urlpatterns = [
    path("v1/", include(routes(ENDPOINTS))),
    path("v1/schema", reference.schema, name="schema"),
    path("v1/docs", reference.docs, name="docs"),
]
