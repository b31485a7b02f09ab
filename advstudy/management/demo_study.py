"""What `advstudy demo` sets up. Each step first looks for its own result, so a second start adds nothing."""

import time
from typing import Any

from django.db import transaction
from django.utils.crypto import salted_hmac

from annotation.models import Study
from annotation.services.deletion import delete_study
from annotation.services.launching import launch
from annotation.services.simulation import simulate
from annotation.services.studies import create_study
from attacks.engine.text.english import DATA
from attacks.errors import InputError
from attacks.management.base import progress_bar
from attacks.management.completing import complete_job
from attacks.models import UNFINISHED, Dataset, Example, Run, Status
from attacks.services.imports.texts import import_texts
from attacks.services.measuring import start_measuring
from attacks.services.runs import start_runs

REVIEWS = DATA / "sample-reviews.csv"
DATASET_NAME = "sample-reviews"
# Each method's kinds of edit. The last three are the paper's.
ATTACKS = {
    "best-first": ["synonyms", "typos", "insertions", "deletions"],
    "greedy": ["synonyms"],
    "global": ["synonyms"],
    "cv": ["synonyms"],
}
METRICS = ["edit-distance"]  # the others need a download
STUDY_NAME = "Demo: film reviews"
QUESTIONS = [
    {"key": "naturalness", "page": "lineup"},
    {
        "key": "trust",
        "title": "Trust",
        "kind": "slider",
        "wording": "How far would you trust this review?",
        "instructions": "Move the slider to say how far you would trust each review.",
        "options": ["Not at all", "Fully"],
        "page": "lineup",
    },
    {
        "key": "reader",
        "title": "Reading habit",
        "kind": "choice",
        "wording": "How often do you read film reviews?",
        "options": ["Seldom", "Often"],
        "shows": "none",
        "when": "before",
    },
]
DESIGN: dict[str, Any] = {
    "template": "short",
    "seed": 2020,  # so that every demo shows the same simulated figures
    "own_questions": QUESTIONS,
    "per_volunteer": {"lineup": 4, "marking": 1, "similarity": 4},
    "texts_per_method": 20,
    "answers_per_item": 1,  # 4 methods x 20 texts, 4 to each person: room for 20
    "failures_allowed": 1,  # someone who only clicks through should still see their answers in the results
}
FULL_DESIGN: dict[str, Any] = {
    "own_questions": [{"key": "label", "page": "lineup"}, *QUESTIONS],
    "per_volunteer": {"lineup": 8, "marking": 4, "similarity": 16},
}


def demo_study() -> Study:
    """The open study, with a simulated copy beside it. A worker must be running."""
    # A name can be edited or copied. A token can only be replaced, after which the demo starts another study.
    token = salted_hmac("advstudy.demo", "study").hexdigest()[:32]
    study = Study.objects.filter(token=token).first() or _draft(token, _attacked_reviews())
    if not study.launched:
        # Before the launch, so that a start cut short simulates again, and a deleted copy stays deleted.
        _simulate_at_full_size(study)
        launch(study, wait=True)
    return study


def _simulate_at_full_size(study: Study) -> None:
    """With the recommended design and the demo's questions, which give enough answers to fill the results."""
    for leftover in Study.objects.filter(pk__gt=study.pk, seed=study.seed, name__startswith=STUDY_NAME):
        if leftover.simulated or not leftover.launched:  # any other may hold people's answers
            delete_study(leftover)
    pattern = create_study(name=STUDY_NAME, runs=study.runs.order_by("pk"), seed=study.seed, **FULL_DESIGN)
    with progress_bar("Simulating a second study", "volunteer") as progress:
        simulate(pattern, report=progress)
    delete_study(pattern)


@transaction.atomic
def _draft(token: str, runs: list[Run]) -> Study:
    study = create_study(name=STUDY_NAME, runs=runs, **DESIGN)
    study.token = token
    study.save()
    return study


def _attacked_reviews() -> list[Run]:
    with REVIEWS.open("rb") as file:
        dataset = Dataset.objects.get(pk=import_texts(file=file, name=DATASET_NAME)["dataset"])
    usable = dataset.runs.filter(status__in=[*UNFINISHED, Status.DONE], count=None, stop_after=None)
    ids = [
        (usable.filter(method=method).last() or start_runs(dataset=dataset, methods=[method], edits=edits)[0]).pk
        for method, edits in ATTACKS.items()
    ]
    runs = Run.objects.filter(pk__in=ids).order_by("pk")
    with progress_bar("Attacking the sample reviews") as progress:
        while runs.filter(status__in=UNFINISHED).exists():
            progress(Example.objects.filter(run__in=ids).count(), dataset.size * len(ATTACKS))
            time.sleep(0.1)
    if stopped := runs.exclude(status=Status.DONE).first():
        raise InputError(f"The run {stopped} did not finish. {stopped.error}")
    complete_job(start_measuring(runs=list(runs), metrics=METRICS, from_shell=True), "Measuring", "score")
    return list(runs)
