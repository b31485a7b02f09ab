from attacks.jobs.models import Job, JobGroup
from attacks.jobs.status import Status
from attacks.models.datasets import Dataset, Text
from attacks.models.runs import Example, Outcome, Run
from attacks.models.uploads import Upload, UploadPart
from attacks.models.victims import TrainedVictim

__all__ = [
    "Dataset",
    "Example",
    "Job",
    "JobGroup",
    "Outcome",
    "Run",
    "Status",
    "Text",
    "TrainedVictim",
    "Upload",
    "UploadPart",
]
