"""Every export of an installation, to compare it with another. Called inside it."""

import hashlib
import io
import zipfile

from annotation.models import Study
from annotation.reports.archive import export_archive
from annotation.reports.exports import answer_rows
from annotation.reports.payments import payment_rows
from attacks.models import Dataset, Run
from attacks.services.exports import RUN_FORMATS, export_dataset, export_run


def digests():
    study = Study.objects.get()
    exports = {f"run {run.pk}.{kind}": export_run(run, kind) for run in Run.objects.all() for kind in RUN_FORMATS}
    exports |= {f"data set {dataset.pk}": export_dataset(dataset, "csv") for dataset in Dataset.objects.all()}
    exports["answers"] = answer_rows(study.answers.all(), texts=True).export("jsonl")
    exports["payments"] = payment_rows(study).export("csv")
    files = {name: b"".join(export.blocks) for name, export in exports.items()}
    with zipfile.ZipFile(io.BytesIO(b"".join(export_archive(study).blocks))) as archive:
        files |= {name: archive.read(name) for name in archive.namelist()}
    return {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
