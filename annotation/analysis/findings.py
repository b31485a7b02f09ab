"""The one computation behind the dashboard, the API, the downloads and `analyze`."""

from collections.abc import Mapping
from dataclasses import asdict
from itertools import combinations

import numpy as np

from annotation.analysis.answers import AnswerTable, distinct
from annotation.analysis.schema import (
    AttackCounts,
    Comparison,
    Counts,
    Findings,
    MethodResult,
    Report,
    TaskResult,
    Validated,
)
from annotation.analysis.verdicts import verdict, warnings_about
from annotation.questions.measures import MOST_POINTS, Measure, QuestionRole
from annotation.stats.agreement import alpha
from annotation.stats.distributions import LEVEL
from annotation.stats.estimates import Estimate, d_prime, difference, holm, mean
from annotation.stats.jackknife import AnswerSample
from annotation.stats.scales import Scale
from annotation.stats.validity import validated_rate, validity
from annotation.terms import ORIGINAL
from attacks.engine.metrics.intervals import wilson
from attacks.formats.figures import Interval


def analyse(
    table: AnswerTable,
    *,
    study: str = "",
    attacks: Mapping[str, AttackCounts] | None = None,
    provisional: bool = False,
    simulated: bool = False,
) -> Report:
    """`provisional` withholds p-values and verdicts, since testing while answers arrive finds false differences."""
    attacks = dict(attacks or {})
    kept = table.where(~table.excluded)
    findings = _findings(kept, attacks, provisional)
    return Report(
        study=study,
        simulated=simulated,
        provisional=provisional,
        warnings=warnings_about(findings, attacks),
        counts=Counts(
            answers=kept.answer_count,
            raters=distinct(kept.raters),
            sources=distinct(kept.sources),
            excluded_answers=table.answer_count - kept.answer_count,
            excluded_raters=distinct(table.raters[table.excluded]),
        ),
        attacks=attacks,
        **findings,
        with_excluded=_findings(table, attacks, provisional) if len(kept) < len(table) else None,
    )


def interval(estimate: Estimate) -> Interval:
    return Interval(mean=estimate.value, low=estimate.low, high=estimate.high)


def _findings(table: AnswerTable, attacks: Mapping[str, AttackCounts], provisional: bool) -> Findings:
    meaning, label = table.measure_with(QuestionRole.MEANING), table.measure_with(QuestionRole.LABEL)
    ratings, labels = table.of_measure(meaning), table.of_measure(label)
    return Findings(
        tasks={m.key: _result(m, table.of_measure(m), provisional) for m in table.measures_asked},
        validated={
            method: _validated(method, attack, ratings, meaning.scale, labels, uses_labels=label is not None)
            for method, attack in attacks.items()
            if meaning
        },
    )


def _result(measure: Measure, answers: AnswerTable, provisional: bool) -> TaskResult:
    scale, rates_meaning = measure.scale, measure.role is QuestionRole.MEANING
    alike = answers.like_for_like()
    compared = answers if alike is None else alike
    samples = {name: compared.of_method(name) for name in answers.method_names}
    methods = [name for name in samples if name != ORIGINAL]
    has_originals = bool(len(samples.get(ORIGINAL, ())))
    means = {name: mean(samples[name], scale) for name in ([*methods, ORIGINAL] if has_originals else methods)}
    p_values = dict(zip(means, holm([estimate.p for estimate in means.values()]), strict=True))

    def describe(name: str) -> MethodResult:
        sample = samples[name]
        has_d_prime = measure.has_false_alarms and has_originals and name != ORIGINAL
        return MethodResult(
            n=len(sample),
            raters=distinct(sample.raters),
            sources=distinct(sample.sources),
            **interval(means[name]),
            distribution=_distribution(sample, scale) if measure.is_rating else None,
            similar=interval(mean(_agreeing(sample, scale))) if rates_meaning else None,
            d_prime=interval(d_prime(sample, samples[ORIGINAL])) if has_d_prime else None,
            p_chance=None if measure.chance is None or provisional else p_values[name],
        )

    def compare(pairs: list[tuple[str, str]]) -> list[Comparison]:
        gaps = [difference(samples[a], samples[b]) for a, b in pairs]
        gaps = [gap._replace(p=None) for gap in gaps] if provisional else gaps
        corrected = holm([gap.p for gap in gaps])
        return [_comparison(measure, *pair, gap, p) for pair, gap, p in zip(pairs, gaps, corrected, strict=True)]

    items = answers.sources * len(answers.method_names) + answers.methods
    return TaskResult(
        measure=asdict(measure),
        scale=list(scale),
        answers=len(answers),
        compared=len(compared),
        pooled=alike is None,
        apart=[name for name in methods if alike is not None and len(methods) > 1 and answers.stands_apart(name)],
        raters=distinct(answers.raters),
        sources=distinct(answers.sources),
        methods={name: describe(name) for name in means},
        comparisons=compare(list(combinations(methods, 2))),
        against_originals=compare([(name, ORIGINAL) for name in methods if has_originals]),
        alpha=alpha(items, answers.values, measure.level),
    )


def _distribution(ratings: AnswerSample, scale: Scale) -> list[int] | None:
    steps = ratings.values - scale.low
    if scale.width >= MOST_POINTS or (steps % 1).any():
        return None
    return np.bincount(steps.astype(int), minlength=int(scale.width) + 1).tolist()


def _agreeing(ratings: AnswerSample, scale: Scale) -> AnswerSample:
    return AnswerSample(ratings.raters, ratings.sources, (ratings.values >= scale.agreeing).astype(float))


def _comparison(measure: Measure, a: str, b: str, gap: Estimate, p: float | None) -> Comparison:
    clear = p is not None and p < LEVEL
    return Comparison(
        a=a,
        b=b,
        difference=gap.value,
        low=gap.low,
        high=gap.high,
        p=p,
        p_uncorrected=gap.p,
        clear=clear,
        verdict=verdict(measure, a, b, gap, clear=clear),
    )


def _validated(
    method: str, attack: AttackCounts, ratings: AnswerTable, scale: Scale, labels: AnswerTable, *, uses_labels: bool
) -> Validated:
    successful, attempted = attack["successful"], attack["attempted"] or 0
    shared = attack["shared"] / max(successful, 1)
    weights = [shared, 1 - shared]
    strata = np.zeros(ratings.sources.max(initial=0) + 1, dtype=np.int64)
    strata[ratings.sources[~ratings.shared & (ratings.methods == ratings.method_names.index(method))]] = 1
    similar, right = _agreeing(ratings.of_method(method), scale), labels.of_method(method)
    unlabelled = uses_labels and not np.isin(right.sources, similar.sources).any()
    valid = Estimate() if unlabelled else validity(similar, right, strata, weights)
    raw = Estimate(successful / attempted, *wilson(successful / attempted, attempted)) if attempted else Estimate()
    return Validated(
        success_rate=interval(raw),
        validity=interval(valid),
        validated_rate=interval(validated_rate(successful, attempted, valid)),
        uses_labels=uses_labels,
        represented=float(np.dot(weights, np.bincount(strata[similar.sources], minlength=2) > 0)),
    )
