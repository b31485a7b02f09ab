"""A study's waves as one: sources line up by their text, methods by their name, and whoever returned is one rater."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, TypedDict

import numpy as np
from django.db.models import Max, QuerySet

from annotation.analysis.answers import AnswerTable
from annotation.analysis.findings import analyse
from annotation.analysis.schema import Report
from annotation.models import ORIGINAL, Answer, Kind, State, Study, Volunteer
from annotation.reports.captions import listed
from annotation.reports.exports import answer_rows, weight_rows_of
from annotation.reports.studies import answers_by_id, attack_counts, cautions_on_waves, study_report
from annotation.stats.distributions import Codes
from attacks.services.exports import RowStream


class WaveReport(TypedDict):
    study: int
    title: str
    pooled: bool
    results: Report


class SeriesReport(TypedDict):
    """`pooled` covers the waves that close together with this study. A follow-up is not among them."""

    simulated: bool
    pooled: Report
    waves: list[WaveReport]


def series_report(study: Study, *, with_excluded: bool = True) -> SeriesReport:
    waves = [
        WaveReport(
            study=wave.pk,
            title=wave.wave_title,
            pooled=wave.follow_up == study.follow_up,
            results=study_report(wave, with_excluded=with_excluded),
        )
        for wave in study.waves
    ]
    pooled = PooledWaves(study).report(with_excluded=with_excluded)
    return SeriesReport(simulated=study.simulated, pooled=pooled, waves=waves)


class PooledWaves:
    def __init__(self, study: Study) -> None:
        self._waves = list(study.pooled_waves)
        self._methods = {wave: list(wave.methods.all()) for wave in self._waves}
        self._attacks = attack_counts(self._methods[self._waves[-1]])  # the last wave has every method
        numbers: dict[int | None, int] = {}
        self._sources: dict[Study, dict[int, int]] = {}
        for wave in self._waves:
            sources = wave.items.filter(kind=Kind.DATA).order_by("source").values_list("source", "digest").distinct()
            self._sources[wave] = {source: numbers.setdefault(digest, len(numbers) + 1) for source, digest in sources}

    def report(self, *, with_excluded: bool = True) -> Report:
        first, last = self._waves[0], self._waves[-1]
        if first == last:
            return study_report(first, with_excluded=with_excluded)
        limits = {wave.max_words for wave in self._waves}
        report = analyse(
            self._table().with_raters_renumbered(),
            study=first.name,
            attacks=self._attacks,
            max_words=last.max_words if len(limits) == 1 else None,
            provisional=any(wave.state != State.CLOSED for wave in self._waves),
            with_excluded=with_excluded,
        )
        titles = listed(str(wave.wave) for wave in self._waves)
        report["warnings"] += [f"These figures pool waves {titles}.", *cautions_on_waves(first, alone=False)]
        if len(limits) > 1:
            each = (f"{wave.max_words:,} words in wave {wave.wave}" for wave in self._waves if wave.max_words)
            report["warnings"].append(f"Every figure leaves out texts of more than {listed(each)}.")
        runs = {(m.name, m.successful, m.attempted) for methods in self._methods.values() for m in methods}
        if len(runs) > len(self._attacks):
            report["warnings"].append(f"The runs differ between waves, and success rates are wave {last.wave}’s.")
        return report

    def answer_rows(self) -> RowStream:
        """As in a study's own export, but as one study, with the raters and sources of the pooled report."""
        columns = answer_rows(self._waves[0].answers.none()).columns

        def rows() -> Iterator[Sequence[object]]:
            names = self._rater_names()
            for wave in self._waves:
                raters = {each.pseudonym: names[each.person_key] for each in self._volunteers[wave]}
                for values in answer_rows(self._answers_of(wave)).rows:
                    row: dict[str, Any] = dict(zip(columns, values, strict=True))
                    row.update(rater=raters[row["rater"]], source=self._sources[wave].get(row["source"]))
                    row.update(study=self._waves[0].pk, wave=wave.wave)
                    yield list(row.values())

        return RowStream([*columns, "wave"], rows())

    def weight_rows(self) -> RowStream:
        return weight_rows_of(self._table(), self._attacks, self._rater_names(), simulated=self._waves[0].simulated)

    @cached_property
    def _volunteers(self) -> dict[Study, list[Volunteer]]:
        """Read once, so that whoever joins meanwhile is left out everywhere."""
        return {wave: list(wave.volunteers.only("study", "number", "person")) for wave in self._waves}

    @cached_property
    def _last_answer(self) -> int:
        """Read once too, so that an archive's figures are those of the rows beside them."""
        return Answer.objects.aggregate(last=Max("pk", default=0))["last"]

    def _answers_of(self, wave: Study) -> QuerySet[Answer]:
        return wave.answers.filter(volunteer__number__lte=len(self._volunteers[wave]), pk__lte=self._last_answer)

    def _rater_names(self) -> dict[int, str]:
        """Someone who returned keeps the name from their first wave."""
        waves = reversed(self._volunteers.items())
        return {each.person_key: f"W{wave.wave}-{each}" for wave, volunteers in waves for each in volunteers}

    def _table(self) -> AnswerTable:
        return AnswerTable.joined([self._table_of(wave) for wave in self._waves])

    def _table_of(self, wave: Study) -> AnswerTable:
        """Each wave keeps its own strata, since those depend on the methods that it had."""
        people = {volunteer.pk: volunteer.person_key for volunteer in self._volunteers[wave]}
        table = answers_by_id(wave, self._methods[wave], self._answers_of(wave))
        names = [*self._attacks, ORIGINAL]
        return replace(
            table,
            method_names=names,
            methods=_mapped(table.methods, dict(enumerate(map(names.index, table.method_names)))),
            raters=_mapped(table.raters, people),
            sources=_mapped(table.sources, self._sources[wave]),
        )


def _mapped(codes: Codes, mapping: dict[int, int]) -> Codes:
    distinct, places = np.unique(codes, return_inverse=True)
    return np.array([mapping[code] for code in distinct.tolist()], dtype=np.int64)[places]
