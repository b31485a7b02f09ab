"""A study's results, and the comparison of runs."""

from django.urls import path

from advstudy.dashboard.results import runs

urlpatterns = [
    path("runs/compare/", runs.run_compare, name="run_compare"),
]
