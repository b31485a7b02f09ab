from typing import Any

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from advstudy.api.endpoints import Call, Section
from advstudy.api.outputs import ROW_FILES, Record, Shaped
from advstudy.api.paging import PageQuery, page_of, paginate
from advstudy.downloads import download
from attacks.models import Dataset
from attacks.services import deletion, exports

api = Section("Data sets")


class DatasetSerializer(Record):
    labels = Shaped(dict[str, int], help_text="Label -> number of texts.")

    class Meta:
        model = Dataset
        fields = ("id", "name", "size", "labels", "from_examples", "created_at")


class TextSerializer(serializers.Serializer):
    text = serializers.CharField(source="body")
    label = serializers.CharField(help_text="Empty if unknown.")  # type: ignore[assignment]


class DatasetQuery(PageQuery):
    name = serializers.CharField(required=False)


@api.get("datasets", query=DatasetQuery, returns=page_of(DatasetSerializer))
def list_datasets(call: Call) -> dict[str, Any]:
    """List data sets."""
    return paginate(call, Dataset.objects.ready().filter(**call.given("name")))


@api.get("datasets/<int:pk>", returns=DatasetSerializer)
def read_dataset(call: Call, pk: int) -> Dataset:
    """Read a data set's size and labels."""
    return get_object_or_404(Dataset.objects.ready(), pk=pk)


@api.delete("datasets/<int:pk>")
def delete_dataset(call: Call, pk: int) -> None:
    """Delete a data set and its runs.

    Launched studies keep their own copies and all their answers.
    """
    deletion.delete_dataset(read_dataset(call, pk))


@api.get("datasets/<int:pk>/texts", query=PageQuery, returns=page_of(TextSerializer))
def list_texts(call: Call, pk: int) -> dict[str, Any]:
    """List a data set's texts, in the order of its file."""
    return paginate(call, read_dataset(call, pk).texts.all())


@api.get("datasets/<int:pk>/texts.<slug:extension>", files=ROW_FILES, returns=TextSerializer)
def export_texts(call: Call, pk: int, extension: str) -> StreamingHttpResponse:
    """Download a data set."""
    dataset = read_dataset(call, pk)
    return download(exports.export_dataset(dataset, extension), dataset.name)
