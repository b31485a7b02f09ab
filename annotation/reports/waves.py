"""A study's waves as one: sources line up by their text, methods by their name, and whoever returned is one rater."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, TypedDict

import numpy as np

from annotation.analysis.answers import AnswerTable
from annotation.analysis.findings import analyse
from annotation.analysis.schema import Report
from annotation.models import ORIGINAL, Kind, State, Study
from annotation.reports.exports import answer_rows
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


def series_report(study: Study) -> SeriesReport:
    waves = [
        WaveReport(
            study=wave.pk, title=wave.wave_title, pooled=wave.follow_up == study.follow_up, results=study_report(wave)
        )
        for wave in study.waves
    ]
    return SeriesReport(simulated=study.simulated, pooled=PooledWaves(study).report(), waves=waves)


class PooledWaves:
    def __init__(self, study: Study) -> None:
        self._waves = list(study.pooled_waves)
        self._methods = {wave: list(wave.methods.all()) for wave in self._waves}
        # The last wave has every method. Those with other runs than it divided their sources into other strata.
        self._attacks = attack_counts(self._methods[self._waves[-1]])
        self._alike = [wave for wave in self._waves if attack_counts(self._methods[wave]) == self._attacks]
        numbers: dict[int | None, int] = {}
        self._sources: dict[Study, dict[int, int]] = {wave: {} for wave in self._waves}
        self._shared: set[int] = set()
        for wave in self._waves:
            items = wave.items.filter(kind=Kind.DATA).order_by("source")
            for source, digest, shared in items.values_list("source", "digest", "shared"):
                self._sources[wave][source] = number = numbers.setdefault(digest, len(numbers) + 1)
                if shared and wave in self._alike:
                    self._shared.add(number)

    def report(self) -> Report:
        if len(self._waves) == 1:
            return study_report(self._waves[0])
        tables = {wave: self._table(wave) for wave in self._waves}
        report = self._analysed(list(tables.values()))
        first, titles = self._waves[0], ", ".join(str(wave.wave) for wave in self._waves)
        report["warnings"] += [f"These figures pool the waves {titles}.", *cautions_on_waves(first, alone=False)]
        if self._alike != self._waves:
            alike = self._analysed([tables[wave] for wave in self._alike])
            report["validated"] = alike["validated"]
            if report["with_excluded"]:
                report["with_excluded"]["validated"] = (alike["with_excluded"] or alike)["validated"]
            report["warnings"].append("Validity comes only from the waves that have the same runs as the last.")
        return report

    def answer_rows(self) -> RowStream:
        """As in a study's own export, but with the raters, sources and strata of the pooled report."""
        columns = answer_rows(self._waves[0].answers.none()).columns

        def rows() -> Iterator[Sequence[object]]:
            names: dict[int, str] = {}
            for wave in self._waves:
                raters = {
                    volunteer.pseudonym: names.setdefault(volunteer.person_key, f"W{wave.wave}-{volunteer}")
                    for volunteer in wave.volunteers.all()
                }
                for values in answer_rows(wave.answers.filter(volunteer__number__lte=len(raters))).rows:
                    row: dict[str, Any] = dict(zip(columns, values, strict=True))
                    yield list(self._lined_up(wave, row | {"rater": raters[row["rater"]]}).values())

        return RowStream(columns, rows())

    def _lined_up(self, wave: Study, row: dict[str, Any]) -> dict[str, Any]:
        if row["source"] is None:
            return row
        source = self._sources[wave][row["source"]]
        return row | {"source": source, "stratum": row["stratum"] if source in self._shared else "other"}

    def _table(self, wave: Study) -> AnswerTable:
        table, names = answers_by_id(wave, self._methods[wave]), [*self._attacks, ORIGINAL]
        sources = _mapped(table.sources, self._sources[wave])
        return replace(
            table,
            method_names=names,
            methods=_mapped(table.methods, dict(enumerate(map(names.index, table.method_names)))),
            raters=_mapped(table.raters, {volunteer.pk: volunteer.person_key for volunteer in wave.volunteers.all()}),
            sources=sources,
            shared=table.shared & np.isin(sources, list(self._shared)),
        )

    def _analysed(self, tables: list[AnswerTable]) -> Report:
        return analyse(
            AnswerTable.joined(tables).with_raters_renumbered(),
            study=self._waves[0].name,
            attacks=self._attacks,
            provisional=any(wave.state != State.CLOSED for wave in self._waves),
        )


def _mapped(codes: Codes, mapping: dict[int, int]) -> Codes:
    distinct, places = np.unique(codes, return_inverse=True)
    return np.array([mapping[code] for code in distinct.tolist()], dtype=np.int64)[places]
