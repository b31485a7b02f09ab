"""Each method's human-validated success rate, and the differences between them."""

from collections.abc import Mapping
from itertools import combinations

from annotation.analysis.answers import MethodAnswers
from annotation.analysis.comparisons import Gap, interval, judged
from annotation.analysis.schema import HEADLINES, AttackCounts, Validated, ValidatedComparison
from annotation.questions.measures import Measure, QuestionRole
from annotation.stats.distributions import Floats
from annotation.stats.estimates import Estimate, difference
from annotation.stats.jackknife import jackknife
from annotation.stats.validity import SuccessCount, Validity, label_weights, validated_difference, validated_rate
from annotation.terms import ORIGINAL
from attacks.engine.metrics.intervals import wilson


class ValidatedRates:
    """A study that asks for no rating of meaning has none."""

    def __init__(
        self, answers: Mapping[Measure, Mapping[str, MethodAnswers]], attacks: Mapping[str, AttackCounts]
    ) -> None:
        meaning, label = (
            next((measure for measure in answers if measure.role is role), None)
            for role in (QuestionRole.MEANING, QuestionRole.LABEL)
        )
        self._ratings = answers[meaning] if meaning else {}
        self._labels = answers[label] if label else {}
        self._similar = {m: self._ratings[m].sample.at_least(meaning.scale.agreeing) for m in attacks if meaning}
        self._validity = {method: self._validity_of(method) for method in self._similar}
        self._counts = {
            method: SuccessCount(attack["successful"], attack["attempted"], attack["shared"])
            for method, attack in attacks.items()
            if attack["attempted"]
        }

    def figures(self) -> dict[str, Validated]:
        return {method: self._figures(method, valid) for method, valid in self._validity.items()}

    def comparisons(self, *, provisional: bool) -> list[ValidatedComparison]:
        gaps = [self._gap(a, b) for a, b in combinations(self._validity, 2)]
        return [
            ValidatedComparison(**comparison, figure=gap.measure.key)
            for gap, comparison in zip(gaps, judged(gaps, provisional=provisional), strict=True)
        ]

    def label_weights(self, method: str) -> Floats | None:
        """With which a method's labels enter its validity, if not with those of its own figure."""
        if not self._labels or method not in self._similar:
            return None
        return label_weights(self._similar[method], self._labels[method].sample)

    def _validity_of(self, method: str) -> Validity | None:
        similar = self._similar[method]
        if self._labels:
            return Validity.with_labels(similar, self._labels[method].sample, self._labels[ORIGINAL].sample)
        return Validity(jackknife(similar)) if similar else None

    def _figures(self, method: str, valid: Validity | None) -> Validated:
        count, validity = self._counts.get(method), valid.estimate if valid else Estimate()
        return Validated(
            success_rate=interval(Estimate(count.rate, *wilson(count.rate, count.attempted)) if count else Estimate()),
            validity=interval(validity),
            validated_rate=interval(validated_rate(count, validity) if count else Estimate()),
            uses_labels=bool(self._labels),
            label_kept=valid.kept.value if valid and valid.kept else None,
            on_similar=self.label_weights(method) is not None,
            originals_kept=valid.originals.value if valid and valid.originals else None,
            represented=self._ratings[method].represented,
            missing_because=None if valid and count else self._lack_of(method),
        )

    def _lack_of(self, method: str) -> str:
        if not self._ratings[method]:
            return "no variant has a rating of its meaning"
        if self._validity[method]:
            return "no failed attacks are on record to give a success rate"
        if not self._labels[method]:
            return "no variant has been labelled"
        if not self._labels[ORIGINAL]:
            return "labels count relative to the originals’, and no original has been labelled"
        return "labels count relative to the originals’, and no original was labelled rightly"

    def _gap(self, a: str, b: str) -> Gap:
        has_rates = a in self._counts and b in self._counts
        measure = HEADLINES["validated_rate" if has_rates else "validity"]
        first, second = self._validity[a], self._validity[b]
        if first is None or second is None:
            return Gap(measure, a, b)
        if has_rates:
            estimate = validated_difference(self._counts[a], first.statistic, self._counts[b], second.statistic)
        else:
            estimate = difference(first.statistic, second.statistic)
        labels = [self._labels[name] for name in (a, b, ORIGINAL) if self._labels]
        return Gap(measure, a, b, estimate, [self._ratings[a], self._ratings[b], *labels])
