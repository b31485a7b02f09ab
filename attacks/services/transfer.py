"""Evaluations, which put one run's pairs to another victim, and the table of many. Nothing here loads a model."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from itertools import product
from typing import TypedDict

import numpy as np
from django.db import transaction

from attacks.errors import InputError
from attacks.formats.figures import Share, numbers_of, share_of, show_share
from attacks.formats.text_table import TextTable
from attacks.formats.uniform import TextForm
from attacks.jobs import queue
from attacks.models import JobGroup, Outcome, Run, Status, TrainedVictim
from attacks.services import catalogue
from attacks.services.columns import Columns, whole_numbers
from attacks.services.comparability import synonyms_version
from attacks.services.exports import RowStream
from attacks.services.feasibility import check_evaluation
from attacks.services.imports.examples import UNNAMED_VICTIM
from attacks.services.paper_tables import PaperTable
from attacks.services.runs import unused_name

MOST_VICTIMS = 20
_INHERITED = ("dataset", "recipe", "size", "successes_only", *TextForm._fields)
_EVALUATED_ON, _MADE_FOR = ", evaluated on ", " (made for "  # said once, even of an evaluation that is evaluated
# Each rate, and what it is a share of.
RATES = {
    "transfer": "the run’s successful variants whose original this victim gets right",
    "success": "all the run’s texts that this victim gets right, including those for which the run found no variant",
}


class TransferCell(TypedDict):
    """How often one run's variants fool one victim. Both rates are null until the evaluation is done.

    `transfer` is a share of the run's successful variants whose original this victim gets right. `success` is a share
    of all the run's texts that this victim gets right, and stays null if the run logged only its successes.
    """

    run: int
    name: str
    made_against: str
    victim: str
    evaluation: int | None
    status: Status | None
    transfer: Share | None
    success: Share | None
    notes: list[str]


class TransferTable(TypedDict):
    cells: list[TransferCell]


@transaction.atomic
def start_evaluation(*, run: Run, victim: str, class_map: Mapping[str, str] = {}, from_shell: bool = False) -> Run:
    """A new run with the same pairs, and the outcomes that this victim gives them.

    Only a caller `from_shell` may name a file, a model or a module that is not in the catalogue.
    """
    if run.status != Status.DONE:
        raise InputError(f"The run “{run}” is {run.status}. Only a finished run can be evaluated.", "runs")
    if not run.examples.edited().exists():
        raise InputError(f"The run “{run}” has no variants to evaluate.", "runs")
    if not from_shell:
        catalogue.require(victim, catalogue.victims(), "victim")
    keeps_method = victim == run.victim or run.victim.startswith(UNNAMED_VICTIM) or _MADE_FOR in run.method
    evaluation = Run(
        name=unused_name(f"{run.name.partition(_EVALUATED_ON)[0][:120]}{_EVALUATED_ON}{victim}"),
        # Or a study would report it as an attack on this victim.
        method=run.method if keeps_method else f"{run.method}{_MADE_FOR}{run.victim})"[:100],
        victim=victim,
        source=run,
        pairs_from=run.name,
        class_map=dict(class_map or (run.class_map if victim == run.victim and not run.made_elsewhere else {})),
        include_training_texts=True,
        job_group=JobGroup.objects.create(kind="run", attended=from_shell, local=victim not in catalogue.victims()),
        version=version("advstudy"),
        lexicon_version=synonyms_version(run),
        **{name: getattr(run, name) for name in _INHERITED},
    )
    if run.imported:
        evaluation.recipe = {}  # which is how it is known to be made elsewhere
    evaluation.full_clean()
    check_evaluation(evaluation)
    evaluation.save()
    queue.enqueue(kind="evaluate", arguments={}, group=evaluation.job_group)
    return evaluation


@transaction.atomic
def start_transfer(
    *, runs: Sequence[Run], victims: Sequence[str], class_map: Mapping[str, str] = {}, from_shell: bool = False
) -> list[Run]:
    """Starts the evaluations that the table lacks. A victim that only the shell can name is always asked afresh."""
    if not 1 <= len(victims) <= MOST_VICTIMS:
        raise InputError(f"Choose from 1 to {MOST_VICTIMS} victims.", "victims")
    started = []
    for run, victim in _pairings(runs, victims):
        last = _last_evaluation(run, victim)
        is_usable = last and (last.unfinished or last.status == Status.DONE) and victim in catalogue.victims()
        if class_map or not is_usable:
            started.append(start_evaluation(run=run, victim=victim, class_map=class_map, from_shell=from_shell))
    return started


def transfer_cells(runs: Sequence[Run], victims: Sequence[str]) -> list[TransferCell]:
    """Run by run, each from its latest evaluation on that victim."""
    return [transfer_cell(run, victim, _last_evaluation(run, victim)) for run, victim in _pairings(runs, victims)]


def transfer_cell(run: Run, victim: str, evaluation: Run | None) -> TransferCell:
    transfer = success = None
    if evaluation and evaluation.status == Status.DONE:
        claimed = _positions(run, Outcome.SUCCESSFUL)
        fooled, held = (_positions(evaluation, outcome) for outcome in (Outcome.SUCCESSFUL, Outcome.FAILED))
        transfer = _fooled(*(int(np.isin(positions, claimed).sum()) for positions in (fooled, held)))
        if not run.successes_only:
            success = _fooled(len(fooled), len(held))
    return {
        "run": run.pk,
        "name": run.name,
        "made_against": run.victim,
        "victim": victim,
        "evaluation": evaluation.pk if evaluation else None,
        "status": Status(evaluation.status) if evaluation else None,
        "transfer": transfer,
        "success": success,
        "notes": [*evaluation.notes, *filter(None, [evaluation.error])] if evaluation else [],
    }


def victims_tried(runs: Sequence[Run]) -> list[str]:
    return list(dict.fromkeys(Run.objects.filter(source__in=runs).order_by("pk").values_list("victim", flat=True)))


def transfer_table(cells: Sequence[TransferCell]) -> PaperTable:
    rows = [
        [
            f"{cell['name']}{_MADE_FOR}{cell['made_against']})",
            cell["victim"],
            *(show_share(cell[rate]) for rate in ("transfer", "success")),
        ]
        for cell in cells
    ]
    header = ["Run", "Victim", "Transfer rate (95% interval)", "Success rate (95% interval)"]
    caption = [
        *(f"The {rate} rate is a share of {whole}." for rate, whole in RATES.items()),
        *(f"{cell['name']} on {cell['victim']}: {note}" for cell in cells for note in cell["notes"]),
    ]
    return PaperTable(TextTable(header, rows), caption, _rate_rows(cells), names=2)


def _rate_rows(cells: Sequence[TransferCell]) -> RowStream:
    """A row for each rate that is known, which says what it is a share of."""
    columns = ["run", "made_against", "victim", "rate", "value", "low", "high", "fooled", "out_of", "share_of", "notes"]
    rows = (
        (
            *(cell["name"], cell["made_against"], cell["victim"], rate),
            *(*numbers_of(share), share["count"], share["of"]),
            *(RATES[rate], " ".join(cell["notes"])),
        )
        for cell in cells
        for rate, share in (("transfer", cell["transfer"]), ("success", cell["success"]))
        if share
    )
    return RowStream(columns, rows)


def _pairings(runs: Sequence[Run], victims: Sequence[str]) -> list[tuple[Run, str]]:
    return list(product(dict.fromkeys(runs), dict.fromkeys(victims)))


def _last_evaluation(run: Run, victim: str) -> Run | None:
    """One from before a victim was trained again under the same name is of another model."""
    evaluations = run.evaluations.filter(victim=victim)
    if trained_at := TrainedVictim.objects.filter(name=victim).values_list("created_at", flat=True).first():
        evaluations = evaluations.filter(created_at__gte=trained_at)
    return evaluations.first()


def _positions(run: Run, outcome: Outcome) -> Columns:
    return whole_numbers(run.examples.filter(outcome=outcome), "position")[0]


def _fooled(successful: int, failed: int) -> Share:
    return share_of(successful, successful + failed)
