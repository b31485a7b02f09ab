"""Files that come over the web: kept, previewed and imported, by a worker if they are large."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Any

from django.core.files import File
from django.db import transaction
from django.utils import timezone

from attacks.engine.options import options_of
from attacks.errors import InputError
from attacks.formats import limits
from attacks.formats.example_survey import check_class_names
from attacks.formats.file_options import FILE_OPTIONS
from attacks.jobs import queue
from attacks.jobs.leases import Lease
from attacks.models import UNFINISHED, Job, Upload, UploadKind, UploadPart
from attacks.services.imports import staging
from attacks.services.imports.examples import checked_details, import_examples
from attacks.services.imports.previews import preview_examples, preview_texts
from attacks.services.imports.results import ImportPreview, ImportResult
from attacks.services.imports.texts import check_name_is_free, find_twin, import_texts
from attacks.services.naming import checked_name

PART_BYTES = limits.MB
# A file up to this size is dealt with while the user waits.
SMALL_BYTES = limits.MB
SMALL_ROWS = 5000  # a small packed file may hold many


def store_upload(*, file: File, kind: str) -> Upload:
    limits.check_file_size(file.size)
    file_name = "".join(filter(str.isprintable, file.name or ""))[-255:] or "upload"
    upload = Upload.objects.create(kind=kind, file_name=file_name, size=file.size)
    file.seek(0)
    for content in iter(partial(file.read, PART_BYTES), b""):
        UploadPart.objects.create(upload=upload, content=content)
    return upload


def receive_upload(*, file: File, kind: str, **choices: Any) -> Upload:
    """Stores a file and starts its preview. One that comes with a wrong choice is not kept."""
    upload = store_upload(file=file, kind=kind)
    try:
        start_preview(upload, **choices)
    except InputError:
        discard_upload(upload)
        raise
    return upload


def start_preview(upload: Upload, *, columns: Mapping[str, str] | None = None, **options: Any) -> Job | None:
    """Fills in `upload.preview`, or gives the job that will. Earlier choices stay, unless they are given as None."""
    upload.columns = upload.columns if columns is None else dict(columns)
    upload.options = {name: value for name, value in (upload.options | options).items() if value not in (None, "")}
    chosen = _file_options(upload)
    upload.preview = _preview(upload, chosen) if upload.size <= SMALL_BYTES else {}
    upload.save(update_fields=["columns", "options", "preview"])
    return None if upload.preview else _enqueue(upload, "preview", f"Reading {upload}", {})


def start_import(upload: Upload, *, name: str, victim: str = "", classes: Sequence[str] = ()) -> ImportResult | Job:
    """The import's result, or the job that will have it as its own. Once that succeeds, the upload is gone."""
    details: dict[str, Any]
    if upload.kind == UploadKind.TEXTS:
        if victim or classes:
            raise InputError("This is for examples, and the file came as texts.", "victim" if victim else "classes")
        details = {"name": checked_name(name)}
        if "fingerprint" in upload.preview and not find_twin(upload.preview["fingerprint"]):
            check_name_is_free(details["name"])
    else:
        name, victim, classes = checked_details(name=name, victim=victim, classes=classes)
        check_class_names(classes, upload.preview.get("class_numbers", []))
        details = {"name": name, "victim": victim, "classes": classes}
    if upload.size <= SMALL_BYTES and upload.preview.get("size", 0) <= SMALL_ROWS:
        return _import(upload, details, staging.InProcess())
    return _enqueue(upload, "import", f"Importing {details['name']}", details)


def discard_upload(upload: Upload) -> None:
    for part_id in list(upload.parts.values_list("pk", flat=True)):
        UploadPart.objects.filter(pk=part_id).delete()
    Upload.objects.filter(pk=upload.pk).delete()


def clear_abandoned() -> None:
    """The sweeper's chore: uploads that nobody confirmed, and what killed imports left."""
    old = Upload.objects.filter(created_at__lt=timezone.now() - staging.ABANDONED_AFTER)
    for upload in old.exclude(job__status__in=UNFINISHED):
        discard_upload(upload)
    staging.clear_abandoned()


def preview_upload(lease: Lease) -> None:
    upload = _upload_of(lease)
    upload.preview = _preview(upload, _file_options(upload))
    with lease.finishing({"upload": upload.pk}):
        upload.save(update_fields=["preview"])


def import_upload(lease: Lease) -> None:
    _import(_upload_of(lease), lease.job.arguments, lease)


@transaction.atomic
def _enqueue(upload: Upload, kind: str, title: str, arguments: dict[str, Any]) -> Job:
    """An upload has one job at a time, so a second click replaces the first."""
    queue.cancel(Job.objects.filter(uploads=upload))
    upload.job = queue.enqueue(kind=kind, title=title, arguments=arguments)
    upload.save(update_fields=["job"])
    return upload.job


def _upload_of(lease: Lease) -> Upload:
    if upload := lease.job.uploads.first():
        return upload
    raise InputError("The uploaded file is no longer here. Upload it again.")


def _file_options(upload: Upload) -> Any:
    declared = FILE_OPTIONS[upload.kind]
    if foreign := upload.options.keys() - options_of(declared).keys():
        raise InputError(f"This is not for {upload.kind}.", min(foreign))
    return declared(columns=upload.columns, **upload.options)


def _preview(upload: Upload, options: Any) -> ImportPreview:
    with _reassembled(upload) as file:
        return (preview_texts if upload.kind == UploadKind.TEXTS else preview_examples)(file, options)


def _import(upload: Upload, details: dict[str, Any], progress: staging.ImportProgress) -> ImportResult:
    importer = import_texts if upload.kind == UploadKind.TEXTS else import_examples
    with _reassembled(upload) as file:
        result = importer(file=file, options=_file_options(upload), progress=progress, **details)
    discard_upload(upload)
    return result


@contextmanager
def _reassembled(upload: Upload) -> Iterator[IO[bytes]]:
    with TemporaryFile() as file:
        for part_id in list(upload.parts.order_by("pk").values_list("pk", flat=True)):
            file.writelines(upload.parts.filter(pk=part_id).values_list("content", flat=True))
        if file.tell() != upload.size:
            raise InputError("Part of the uploaded file is missing. Upload it again.", "file")
        yield file
