"""django-filter, made strict. Left alone, it would pass over `excluded=maybe` and give every row."""

from typing import Any

import django_filters as filters
from django.db.models import QuerySet
from django_filters.rest_framework import DjangoFilterBackend
from rest_framework import serializers
from rest_framework.request import Request

from advstudy.api.inputs import reference


class StrictFilterBackend(DjangoFilterBackend):
    def query_fields(self, view: Any) -> dict[str, serializers.Field]:
        """A field for each filter, by which the view checks the query before anything is filtered."""
        filterset = self.get_filterset_class(view, view.queryset)
        return {name: _field_for(each) for name, each in filterset.base_filters.items()} if filterset else {}

    def get_filterset_kwargs(self, request: Request, queryset: QuerySet, view: Any) -> dict[str, Any]:
        return super().get_filterset_kwargs(request, queryset, view) | {"data": view.query}


def _field_for(filter: filters.Filter) -> serializers.Field:
    match filter:
        case filters.ModelChoiceFilter():
            return reference(filter.queryset, required=False)
        case filters.ChoiceFilter():
            return serializers.ChoiceField([value for value, _ in filter.extra["choices"]], required=False)
        case filters.BooleanFilter():
            return serializers.BooleanField(required=False)
        case filters.CharFilter():
            return serializers.CharField(required=False)
    raise TypeError(f"Say here which field checks a {type(filter).__name__}.")
