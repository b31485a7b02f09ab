"""Computing metrics for a run's examples. Only the job loads a model."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count, product

from django.conf import settings

from attacks.engine import needs
from attacks.engine.metrics.registry import METRICS, LoadedMetric, load_metric
from attacks.engine.plugins import is_plugin
from attacks.engine.recipes import split_names
from attacks.errors import InputError
from attacks.jobs import queue
from attacks.jobs.leases import Lease
from attacks.models import Job, Run, RunMetric, Score
from attacks.services import catalogue
from attacks.services.exports import paged
from attacks.services.scores import publish


def start_measuring(*, runs: Sequence[Run], metrics: Sequence[str], from_shell: bool = False) -> Job:
    """New scores replace any of the same name. Only a caller `from_shell` may name a module that is not registered."""
    names = checked_metrics(metrics, from_shell=from_shell)
    if not names:
        raise InputError("Choose at least one metric.", "metrics")
    if not runs:
        raise InputError("Choose at least one run.", "runs")
    for run in runs:
        if run.unfinished:
            raise InputError(f"The run “{run}” is still going. Measure it once it is over.", "runs")
    return queue.enqueue(
        kind="measure",
        title=f"Measuring {', '.join(names)} for {', '.join(run.name for run in runs)}",
        arguments={"runs": list(dict.fromkeys(run.pk for run in runs)), "metrics": names},
        group=queue.command_group(local=any(map(is_plugin, names))) if from_shell else None,
    )


def checked_metrics(metrics: Sequence[str], *, from_shell: bool) -> list[str]:
    names = list(dict.fromkeys(split_names(metrics)))
    needed_by = defaultdict(list)
    for name in names:
        if not (from_shell and is_plugin(name)):
            catalogue.require(name, catalogue.metrics(), "metrics")
        if name in METRICS:
            needed_by[METRICS[name].needs].append(name)
    for needed, alike in needed_by.items():
        needs.require(needed, name=", ".join(alike), field="metrics")
    return names


def metric_named(name: str) -> LoadedMetric:
    """A built-in one, one that the server's owner registered, or "module:function"."""
    return load_metric(settings.METRICS.get(name, name))._replace(name=name)


def measure_runs(lease: Lease) -> None:
    ids = lease.job.arguments["runs"]
    metrics = [metric_named(name) for name in lease.job.arguments["metrics"]]
    runs = list(Run.objects.filter(pk__in=ids))
    if len(runs) < len(ids):
        raise InputError("A run was deleted before it could be measured.")
    report, total = queue.making_way(lease), len(metrics) * sum(run.examples.edited().count() for run in runs)
    done = count(1)
    for metric, run in product(metrics, runs):
        about = {"model": metric.model, "higher_is_closer": metric.higher_is_closer}
        with lease.saving():
            stored, _ = RunMetric.objects.get_or_create(run=run, name=metric.name, job=lease.job, defaults=about)
        lease.save_gradually(_missing_scores(stored, metric, lambda: report(next(done), total)))
        publish(stored)
    lease.finish({"run": ids[0]} if len(ids) == 1 else {"compared": ids})


def _missing_scores(stored: RunMetric, metric: LoadedMetric, advance: Callable[[], None]) -> Iterator[Score]:
    """An earlier attempt at the same job may have saved some."""
    run, scored = stored.run, set(stored.scores.values_list("example", flat=True))
    for example, *texts in paged(run.examples.edited(), "position", "pk", "original", "adversarial"):
        # As people read them, so that neither markup nor another tool's re-spacing counts as an edit.
        if example not in scored and (value := metric.score(*map(run.text_form.apply, texts))) is not None:
            yield Score(metric=stored, example_id=example, value=value)
        advance()
