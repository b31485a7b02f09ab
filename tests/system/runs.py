"""One run, for tests to disturb. The functions are called inside an installation."""

import io
import json
import os
import time

from django.conf import settings
from django.core.files.base import ContentFile

from attacks.engine.victims.function import FunctionVictim
from attacks.jobs.queue import enqueue
from attacks.models import Dataset, Job, Run
from attacks.services.exports import export_run
from attacks.services.imports.texts import import_texts
from attacks.services.runs import cancel_run, start_runs
from attacks.services.uploads import start_import, store_upload
from tests.samples import TROUBLE, as_csv, black_box, reviews

TEXTS = 40  # eight chunks of five
SAVED_BEFORE_THE_STALL = 7
ROWS = [*reviews(TEXTS - 1), (f"{TROUBLE} was a wonderful film.", "pos")]

_begun = set()


def _stall(texts):
    """The first worker to come to its eighth text writes its id in the file "stalled", and waits until that is gone."""
    once, stalled = settings.HOME / "stalled-once", settings.HOME / "stalled"
    if len(texts) == 1 and texts[0] in dict(ROWS) and texts[0] not in _begun and not once.exists():
        _begun.add(texts[0])
        if len(_begun) == SAVED_BEFORE_THE_STALL:
            time.sleep(1.1)  # a slow text, after which the chunk saves what it has
        if len(_begun) > SAVED_BEFORE_THE_STALL:
            once.write_text(str(os.getpid()))
            stalled.hardlink_to(once)
            while stalled.exists():
                time.sleep(0.05)


class Stalling(FunctionVictim):
    """It stalls ahead of the cache, which has known every original since the sample was drawn."""

    def logits(self, texts):
        _stall(texts)
        return super().logits(texts)


stalling = Stalling(black_box)


def start(methods=("greedy",)):
    """Gives the seconds that starting took."""
    dataset = Dataset.objects.get(pk=import_texts(file=io.BytesIO(as_csv(ROWS)), name="reviews")["dataset"])
    began = time.monotonic()
    start_runs(dataset=dataset, methods=methods, victim="subject", seed=1)
    return time.monotonic() - began


def cancel():
    cancel_run(Run.objects.get())


def examples():
    return [json.loads(line) for line in b"".join(export_run(Run.objects.get(), "jsonl").blocks).splitlines()]


def start_endless_training():
    dataset = import_texts(file=io.BytesIO(as_csv(ROWS)), name="reviews")["dataset"]
    enqueue(kind="train", arguments={"dataset": dataset, "name": "slow", "vectors": "", "epochs": 10**6})


def start_large_import():
    file = ContentFile(as_csv((f"{n} " + "word " * 200, n % 2) for n in range(1500)), "large.csv")
    assert isinstance(start_import(store_upload(file=file, kind="texts"), name="large"), Job)
