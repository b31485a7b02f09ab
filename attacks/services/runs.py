"""Starting and ending runs. A `sample` job then draws the texts, and `chunk` jobs attack them."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib.metadata import version
from itertools import chain, count
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from attacks.engine.recipes import METHODS, Recipe, split_names
from attacks.errors import InputError
from attacks.jobs import queue
from attacks.jobs.leases import Lease, LeaseLost
from attacks.models import UNFINISHED, Dataset, JobGroup, Run, Status
from attacks.services import catalogue
from attacks.services.feasibility import check_run
from attacks.services.naming import checked_name, one_named
from attacks.services.run_options import OFFERED, RUN_OPTIONS, SAMPLE_OPTIONS


@transaction.atomic
def start_runs(
    *,
    methods: Sequence[str],
    dataset: Dataset | None = None,
    texts_of: Run | None = None,
    parameters: Mapping[str, Any] | None = None,
    from_shell: bool = False,
    **options: Any,
) -> list[Run]:
    """One run for each method, all on one sample of `dataset`, or on exactly the `texts_of` an earlier run.

    `options` are any of `RUN_OPTIONS`. Only a caller `from_shell` may name a file, a model or a module that is not in
    the catalogue.
    """
    if not methods:
        raise InputError("Choose at least one method.", "methods")
    dataset = _dataset(dataset, texts_of)
    options["edits"] = split_names(options.get("edits", ()))
    local = False
    try:
        _require_offered(methods, options)
    except InputError:
        if not from_shell:
            raise
        local = True
    columns = {name: options.pop(name, option.default) for name, option in SAMPLE_OPTIONS.items()}
    options["constraints"] = [_spelt_out(spec) for spec in options.get("constraints", ())]
    options["edits"] = [settings.EDITS.get(name, name) for name in options["edits"]]

    runs = []
    for method, own_parameters in _share_out(parameters or {}, methods).items():
        run = Run(
            name=unused_name(f"{method} on the texts of {texts_of}" if texts_of else f"{method} on {dataset}"),
            dataset=dataset,
            method=method,
            recipe=asdict(Recipe(settings.METHODS.get(method, method), parameters=own_parameters, **options)),
            job_group=JobGroup.objects.create(kind="run", attended=from_shell, local=local),
            version=version("advstudy"),
            **columns,
        )
        run.full_clean()
        check_run(run)
        run.save()
        queue.enqueue(kind="sample", arguments={"texts_of": texts_of.pk} if texts_of else {}, group=run.job_group)
        runs.append(run)
    return runs


def run_named(name: str) -> Run:
    return Run.objects.get(pk=one_named(name, list(Run.objects.visible().only("name")), "runs").pk)


def rename_run(run: Run, name: str) -> None:
    """Launched studies keep the name that it had."""
    run.name = checked_name(name)
    if Run.objects.visible().filter(name=run.name).exclude(pk=run.pk).exists():
        raise InputError(f"There is already a run called “{run}”.", "name")
    run.save(update_fields=["name"])


def texts_taken_from(run: Run) -> Run | None:
    """The run on whose texts this one was started, if that is still here."""
    arguments = run.jobs.filter(kind="sample").values_list("arguments", flat=True).first() or {}
    return Run.objects.filter(pk=arguments["texts_of"]).first() if "texts_of" in arguments else None


def run_of(lease: Lease) -> Run:
    if run := Run.objects.filter(job_group__jobs=lease.job).first():
        return run
    raise LeaseLost


@transaction.atomic
def end_run(run: Run, status: Status, error: str = "") -> None:
    """Unless it has ended already. The examples made so far stay."""
    if run.job_group:
        run.job_group.lock()
    unfinished = Run.objects.filter(pk=run.pk, status__in=UNFINISHED)
    if unfinished.update(status=status, error=error, finished_at=timezone.now()):
        queue.cancel(run.jobs)


def cancel_run(run: Run) -> None:
    end_run(run, Status.CANCELLED)


def fail_run(group: JobGroup, error: str) -> None:
    for run in Run.objects.filter(job_group=group):
        end_run(run, Status.FAILED, error)


def unused_name(name: str) -> str:
    name = name[:190]  # with room for a number
    taken = set(Run.objects.filter(name__startswith=name).values_list("name", flat=True))
    numbered = (f"{name} ({number})" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in taken)


def _spelt_out(constraint: str) -> str:
    """With its module in place of the name that the server's owner gave it."""
    name, _, threshold = constraint.partition("=")
    if name not in settings.METRICS:
        return settings.CONSTRAINTS.get(constraint, constraint)
    if not threshold:
        raise InputError(f"The metric {name} needs a threshold, as in {name}=0.5.", "constraints")
    return f"{settings.METRICS[name]}={threshold}"


def _dataset(dataset: Dataset | None, texts_of: Run | None) -> Dataset:
    if texts_of is None:
        if dataset is None:
            raise InputError("Give a data set, or the run whose texts to attack.", "dataset")
        return dataset
    if texts_of.status != Status.DONE:
        raise InputError(f"The run “{texts_of}” is {texts_of.status}, so its texts are not settled.", "texts_of")
    if dataset not in (None, texts_of.dataset):
        raise InputError(f"The texts of “{texts_of}” are in the data set “{texts_of.dataset}”.", "texts_of")
    return texts_of.dataset


def _require_offered(methods: Sequence[str], options: Mapping[str, Any]) -> None:
    for method in methods:
        catalogue.require(method, catalogue.methods(), "methods")
    for field, offered in OFFERED.items():
        chosen = options.get(field, RUN_OPTIONS[field].default)
        if RUN_OPTIONS[field].kind is list:
            # A colon marks a module, even after the "=" of "max-words=3".
            for spec in chosen:
                catalogue.require(spec if ":" in spec else spec.partition("=")[0], offered(), field)
        elif chosen != RUN_OPTIONS[field].default:
            catalogue.require(chosen, offered(), field)


def _share_out(parameters: Mapping[str, Any], methods: Sequence[str]) -> dict[str, dict[str, Any]]:
    """Give each method the parameters that it has. A plug-in gets those that are left, and the worker checks them."""
    has = {method: list(METHODS[method].parameters) for method in methods if method in METHODS}
    known = dict.fromkeys(name for names in has.values() for name in names)
    left = [name for name in parameters if name not in known]
    if left and len(has) == len(set(methods)):
        offer = ", ".join(known) or "none"
        raise InputError(f"None of the chosen methods has the setting “{left[0]}”. They have: {offer}.", "parameters")
    return {
        method: {name: value for name, value in parameters.items() if name in has.get(method, left)}
        for method in methods
    }
