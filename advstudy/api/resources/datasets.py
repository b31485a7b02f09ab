from collections.abc import Iterable
from typing import Any

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import DestroyModelMixin, ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from advstudy.api.base import ReadOnlySerializer, StrictViewSet
from advstudy.downloads import download
from attacks.models import Dataset
from attacks.services import deletion, exports


class DatasetSerializer(ReadOnlySerializer):
    labels = serializers.DictField(child=serializers.IntegerField(), help_text="Label -> number of texts.")

    class Meta:
        model = Dataset
        fields = ("id", "name", "size", "labels", "from_examples", "created_at")


@extend_schema(tags=["Data sets"])
class DatasetViewSet(ListModelMixin, RetrieveModelMixin, DestroyModelMixin, StrictViewSet):
    """A data set's runs are deleted with it. Launched studies keep their own copies and all their answers."""

    queryset = Dataset.objects.ready()
    serializer_class = DatasetSerializer
    filterset_fields = ("name",)

    def perform_destroy(self, instance: Dataset) -> None:
        deletion.delete_dataset(instance)


@extend_schema(tags=["Data sets"])
class TextViewSet(StrictViewSet):
    @extend_schema(responses=exports.TextRow)
    def list(self, request: Request, pk: int) -> Response:
        """List a data set's texts, in the order of its file."""
        page: Any = self.paginate_queryset(get_object_or_404(Dataset.objects.ready(), pk=pk).texts.all())
        return self.get_paginated_response(exports.text_rows(page).dicts())

    @extend_schema(responses=Iterable[exports.TextRow])
    def export(self, request: Request, pk: int, extension: str) -> StreamingHttpResponse:
        """Download a data set."""
        dataset = get_object_or_404(Dataset.objects.ready(), pk=pk)
        return download(exports.export_dataset(dataset, extension), dataset.name)
