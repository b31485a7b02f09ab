"""The job that puts one run's pairs to a victim. Only workers and commands load this."""

from collections.abc import Iterator
from functools import partial

from attacks.engine.classes import ClassMap, find_class
from attacks.engine.evaluation import evaluate_pair
from attacks.engine.gives import Gives
from attacks.engine.metrics.placement import EDIT_FIGURES
from attacks.engine.sampling import draw_sample
from attacks.engine.victims.base import Victim
from attacks.errors import InputError
from attacks.jobs import queue
from attacks.jobs.leases import Lease
from attacks.models import Example, Run, Status
from attacks.progress import ReportProgress
from attacks.services.exports import paged
from attacks.services.loading import victim_of
from attacks.services.runs import end_run, run_of
from attacks.services.sampling import DatasetTexts
from attacks.services.scores import copy_scores

_KEPT = ("position", "text_id", "original", "adversarial", "edit_rows", "queries", *EDIT_FIGURES)
_FOUND = ("outcome", "class_before", "class_after", "confidence_before", "confidence_after", "error")


def evaluate_run(lease: Lease) -> None:
    """A later attempt carries on from the examples that are saved."""
    run = run_of(lease)
    source = run.source
    if source is None or source.status != Status.DONE:
        raise InputError(f"The run “{run.pairs_from}” was deleted before it could be evaluated.")
    Run.objects.filter(pk=run.pk, status=Status.WAITING).update(status=Status.RUNNING)
    victim = victim_of(run)
    texts = DatasetTexts(run.dataset, victim)
    run.class_map = draw_sample(
        victim, texts.digests, texts.labels, texts.read, class_map=run.class_map, include_training_texts=True
    ).class_map
    with lease.saving():
        Run.objects.filter(pk=run.pk).update(
            victim_fingerprint=victim.fingerprint,
            classes=list(victim.labels),
            class_map=run.class_map,
            notes=_notes(source, victim, texts),
        )
    lease.save_gradually(_examples(run, source, victim, queue.making_way(lease)))
    copy_scores(source, run)
    with lease.finishing():
        end_run(run, Status.DONE)


def _examples(run: Run, source: Run, victim: Victim, report: ReportProgress) -> Iterator[Example]:
    """One for each of the source's. A text for which it has no variant counts as unchanged."""
    numbers = {label: victim.labels.index(name) for label, name in run.class_map.items()}
    confidence = source.recipe.get("min_confidence") if victim.gives > Gives.LABELS else None
    evaluate = partial(evaluate_pair, victim, target=_target(source, run.class_map, victim), min_confidence=confidence)
    last = run.examples.order_by("position").values_list("position", flat=True).last()
    for label, outcome, error, *kept in paged(
        source.examples.all(), "position", "text__label", "outcome", "error", *_KEPT, after=last
    ):
        example = Example(run=run, outcome=outcome, error=error, **dict(zip(_KEPT, kept, strict=True)))
        if example.edit_rows or outcome != "error":  # an attack that broke down has not failed
            variant = example.adversarial if example.edit_rows else example.original
            result = evaluate(example.original, variant, numbers.get(label))
            vars(example).update({name: getattr(result, name) for name in _FOUND})
        yield example
        report(example.position, run.size)


def _target(source: Run, class_map: ClassMap, victim: Victim) -> int | None:
    """The source's target class, which this victim may know by another name."""
    if (target := source.recipe.get("target")) is None:
        return None
    target = source.classes[find_class(target, source.classes)]
    renamed = (class_map[label] for label, name in source.class_map.items() if name == target and label in class_map)
    return find_class(next(renamed, target), victim.labels, "victim")


def _notes(source: Run, victim: Victim, texts: DatasetTexts) -> list[str]:
    digests = dict(zip(texts.ids, texts.digests, strict=True))
    seen = sum(victim.trained_on(digests[text]) for text in source.examples.values_list("text", flat=True))
    return [f"The victim was trained on {seen:,} of these {source.size:,} texts, which flatters it."] if seen else []
