from typing import Any, TypedDict

from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser

from advstudy.accounts.roles import Role
from advstudy.api.endpoints import Call, Section
from advstudy.api.outputs import Record, Shaped
from advstudy.api.sections.jobs import JobSerializer, RowProblem, done_already
from attacks.formats import examples, limits, texts
from attacks.models import Job, Upload
from attacks.services import uploads

api = Section("Uploads")


class Preview(TypedDict, total=False):
    """What an import would do. A file that cannot be read has `error`."""

    error: str
    unrecognised: bool
    headers: list[str]
    columns: dict[str, str]
    size: int
    problems: list[RowProblem]
    sample: list[dict[str, Any]]
    # Of texts.
    labels: dict[str, int]
    fingerprint: str
    # Of examples.
    outcomes: dict[str, int]
    sources: int
    methods: list[str]
    names_victims: bool
    class_numbers: list[int]
    class_names: list[str]
    home: str
    lowercased: bool
    respaced: bool


class UploadSerializer(Record):
    columns = Shaped(dict[str, str], help_text="Those that you chose.")
    job = JobSerializer(allow_null=True, help_text="For a large file: the job that reads or imports it.")
    preview = serializers.SerializerMethodField()

    class Meta:
        model = Upload
        fields = ("id", "kind", "file_name", "size", "columns", "created_at", "job", "preview")

    def get_preview(self, upload: Upload) -> Preview | None:
        """Null until `job` is done."""
        preview = upload.preview
        return preview | {"labels": dict(preview["labels"])} if "labels" in preview else preview or None


class NewUploadSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(Upload.Kind.values)
    file = serializers.FileField(help_text="CSV, TSV, JSON, JSON Lines or Excel, perhaps packed with gzip or zip.")


class ColumnsSerializer(serializers.Serializer):
    columns = serializers.DictField(
        child=serializers.CharField(allow_blank=True, max_length=1000),
        help_text=f"Role -> header. For texts: {', '.join(texts.ROLES)}. For examples: {', '.join(examples.ROLES)}.",
    )


class ImportSerializer(serializers.Serializer):
    name = serializers.CharField(help_text="Of the data set; or of the run and, unless the file names it, the method.")
    victim = serializers.CharField(required=False, help_text="For examples: the model that was attacked.")
    classes = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        max_length=limits.CLASSES,
        help_text="For examples: names for the file's class numbers, from 0.",
    )


@api.post("uploads", body=NewUploadSerializer, parser=MultiPartParser, returns=UploadSerializer, status=201)
def upload_file(call: Call) -> Upload:
    """Upload texts or adversarial examples, and preview them.

    Nothing is imported yet. Beyond 1 MB a job makes the preview, for which the import need not wait.
    """
    upload = uploads.store_upload(**call.body)
    uploads.start_preview(upload, columns={})
    return upload


@api.get("uploads/<int:pk>", role=Role.RESEARCHER, returns=UploadSerializer)
def read_upload(call: Call, pk: int) -> Upload:
    """Read an upload's preview."""
    return get_object_or_404(Upload.objects.select_related("job"), pk=pk)


@api.patch(
    "uploads/<int:pk>",
    body=ColumnsSerializer,
    example={"columns": {"text": "Comment", "label": "Verdict"}},
    returns=UploadSerializer,
)
def choose_columns(call: Call, pk: int) -> Upload:
    """Choose the columns, and preview again."""
    upload = read_upload(call, pk)
    uploads.start_preview(upload, **call.body)
    return upload


@api.delete("uploads/<int:pk>")
def discard_upload(call: Call, pk: int) -> None:
    """Discard an upload."""
    uploads.discard_upload(read_upload(call, pk))


@api.post(
    "uploads/<int:pk>/import", body=ImportSerializer, example={"name": "reviews"}, returns=JobSerializer, status=202
)
def import_upload(call: Call, pk: int) -> Job:
    """Import an upload.

    The job's result names the data set or runs, and lists the rows left out. Its `created` is false if the same
    content was there already. The upload is then gone.
    """
    started = uploads.start_import(read_upload(call, pk), **call.body)
    return started if isinstance(started, Job) else done_already("import", started)
