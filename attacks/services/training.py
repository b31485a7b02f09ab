"""Training the CNN on a data set, and hardening it. This imports torch, so only workers and `train` load it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.conf import settings

from attacks.engine.recipes import Recipe
from attacks.engine.victims.cnn.adversaries import FreshVariants, GivenVariants, Pair
from attacks.engine.victims.cnn.hardening import harden_cnn
from attacks.engine.victims.cnn.training import train_cnn, training_digests
from attacks.engine.victims.cnn.victim import Cnn
from attacks.errors import InputError
from attacks.jobs import queue
from attacks.jobs.leases import Lease
from attacks.models import Dataset, Example, Hardening, Outcome, Run, Status, TrainedVictim
from attacks.progress import ReportProgress
from attacks.services.loading import load_cnn
from attacks.services.runs import start_runs, unused_name
from attacks.services.victims import check_training, plain_name

_SEEDS_TRIED = 3
_HARDENING_STEPS = 1000  # in which its progress is shown
_PLAIN_STEPS = 350  # of those, for training the plain victim first


def fit_victim(*, dataset: Dataset, name: str, vectors: str, progress: ReportProgress, **options: Any) -> TrainedVictim:
    """The trained victim, not yet saved."""
    check_training(dataset=dataset, name=name)
    texts, labels = _labelled(dataset, "body", "label")
    cnn = train_cnn(texts, labels, vectors=settings.VECTORS.get(vectors, vectors) or None, progress=progress, **options)
    return _record(_knowing_both_spellings(cnn, dataset), name, dataset)


def store(victim: TrainedVictim) -> None:
    victim.validate_unique()  # the name may have been taken meanwhile
    victim.save()


def train_victim(lease: Lease) -> None:
    arguments = dict(lease.job.arguments)
    dataset = Dataset.objects.ready().filter(pk=arguments.pop("dataset")).first()
    if dataset is None:
        raise InputError("The data set was deleted.")
    if plan := arguments.pop("hardening", None):
        return _harden(lease, dataset, plan, **arguments)
    victim = fit_victim(dataset=dataset, progress=queue.making_way(lease), **arguments)
    with lease.finishing({"victim": victim.name}):
        store(victim)
    return None


def _harden(lease: Lease, dataset: Dataset, plan: dict[str, Any], *, name: str, seed: int, **training: Any) -> None:
    """Stores the hardened victim, and the plain one if that is new, and starts the attacks that compare them."""
    report, pairs, new = queue.making_way(lease), _given_pairs(plan), []
    if plan["plain"]:
        plain = _knowing_both_spellings(load_cnn(plan["plain"]), dataset)
    else:
        seed = _seed_that_trains_on(pairs, dataset, seed) if pairs else seed
        progress = _stage(report, 0, _PLAIN_STEPS)
        new.append(fit_victim(dataset=dataset, name=plain_name(name), seed=seed, progress=progress, **training))
        plain = Cnn.from_bytes(bytes(new[0].weights))
    usable = [pair for pair in pairs if plain.trained_on(pair.source)]
    if pairs and not usable:
        raise InputError(
            f"None of these {len(pairs):,} variants is of a training text, and held-out texts must stay unseen. "
            "Attack the training texts too (--include-training-texts), or harden a new CNN."
        )
    texts, labels = _labelled(dataset, "body", "label")
    progress = _stage(report, _PLAIN_STEPS if new else 0, _HARDENING_STEPS)
    adversary = GivenVariants(usable) if pairs else FreshVariants()
    hardened = harden_cnn(plain, texts, labels, adversary, seed=seed, progress=progress)
    before, after = hardened.right_before, hardened.right_after
    with lease.finishing({"victim": name}):
        for victim in [*new, _record(hardened.cnn, name, dataset)]:
            store(victim)
        hardening = Hardening.objects.create(
            victim=victim,
            plain=plan["plain"] or plain_name(name),
            hardened_on=plan["hardened_on"],
            other_lexicon=plan["other_lexicon"],
            seed=seed,
            variants=hardened.variants,
            variants_left_out=len(pairs) - len(usable),
            held_out=len(before),
            right_before=before.sum(),
            right_after=after.sum(),
            right_in_both=(before & after).sum(),
        )
        _start_attacks(hardening, dataset, plan["attacked_texts"], from_shell=lease.job.group is not None)


def _start_attacks(hardening: Hardening, dataset: Dataset, count: int, from_shell: bool) -> None:
    for lexicon in ("", hardening.other_lexicon):
        for victim in (hardening.plain, hardening.victim.name):
            options: dict[str, Any] = {"victim": victim, "lexicon": lexicon, "count": count, "from_shell": from_shell}
            [run] = start_runs(methods=[Recipe.method], dataset=dataset, **options)
            name = unused_name(f"{run.method} against {victim}" + (f", with the {lexicon} lexicon" if lexicon else ""))
            Run.objects.filter(pk=run.pk).update(hardening=hardening, name=name)


def _given_pairs(plan: dict[str, Any]) -> list[Pair]:
    pairs = plan["pairs"] or []
    if plan["run"]:
        successes = Example.objects.filter(run=plan["run"], run__status=Status.DONE, outcome=Outcome.SUCCESSFUL)
        if not (pairs := list(successes.order_by("position").values_list("text__digest", "adversarial"))):
            raise InputError("The run to learn from was deleted.")
    return [Pair(*pair) for pair in pairs]


def _seed_that_trains_on(pairs: Sequence[Pair], dataset: Dataset, seed: int) -> int:
    """A run attacks held-out texts, so its own victim's seed would hold out every one of its sources again.

    Moving just those sources into training would leave a held-out set that is harder to attack than the data.
    """
    [digests], sources = _labelled(dataset, "digest"), {pair.source for pair in pairs}
    for tried in range(seed, seed + _SEEDS_TRIED):
        if not sources.isdisjoint(training_digests(np.array(digests), tried)):
            return tried
    raise InputError(f"None of these {len(pairs):,} variants is of a training text of “{dataset}”.")


def _stage(report: ReportProgress, start: int, stop: int) -> ReportProgress:
    return lambda done, total: report(start + (stop - start) * done // total, _HARDENING_STEPS)


def _labelled(dataset: Dataset, *columns: str) -> list[Sequence[Any]]:
    return list(zip(*dataset.texts.exclude(label="").order_by("pk").values_list(*columns), strict=True))


def _knowing_both_spellings(cnn: Cnn, dataset: Dataset) -> Cnn:
    """A text is a training text with its backslashes as written, and with them undone."""
    respelt: Any = dataset.texts.exclude(written_digest=None).values_list("digest", "written_digest")
    cnn.training_digests |= {each for both in respelt if any(map(cnn.trained_on, both)) for each in both}
    return cnn


def _record(cnn: Cnn, name: str, dataset: Dataset) -> TrainedVictim:
    assert cnn.accuracy is not None
    return TrainedVictim(
        name=name, trained_on=dataset.name, labels=list(cnn.labels), accuracy=cnn.accuracy, weights=cnn.to_bytes()
    )
