"""Everything that a reviewer needs to check a study, in one zip file that `analyze` reads."""

import io
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from importlib.metadata import version

import orjson
from django.db.models import Max

from annotation.analysis.files import ANSWERS, MANIFEST
from annotation.analysis.schema import Report
from annotation.models import Kind, Study
from annotation.questions.definitions import definition_of
from annotation.reports import captions, typesetting
from annotation.reports.charts.results import report_charts
from annotation.reports.charts.studies import pooled_charts
from annotation.reports.exports import answer_rows, item_rows, response_rows, weight_rows
from annotation.reports.model_agreement import study_model_agreement
from annotation.reports.paragraph import methods_paragraph, pooled_paragraph
from annotation.reports.scores import judgement_rows
from annotation.reports.studies import study_report, wave_alone
from annotation.reports.waves import PooledWaves
from attacks.formats.charts.canvas import Chart
from attacks.services.exports import Export

Files = Iterator[tuple[str, Iterable[bytes]]]

_CONTENTS = f"""\
{MANIFEST:15}the design, the wording that volunteers read, the checks, and each attack's recipe and counts
{"items.jsonl":15}every text as volunteers saw it, with its edits and any metrics
{ANSWERS:15}every answer, under a pseudonym; only those of the kind "data" that are not excluded count
{"weights.csv":15}the answers that count, each with its weight in every figure
{"responses.csv":15}survey answers and free text, if any were asked for; read them before you publish
{"results.json":15}all figures; also as table.tex, table.md, table.csv and charts/
{"methods.txt":15}a paragraph that describes the study
{"models.json":15}how far any metrics and judges agree with people; a judge's replies are in the model-labelled file
"""
_POOLED_CONTENTS = f"""\
{MANIFEST:15}the measures, and each attack's counts
{ANSWERS:15}every wave's answers, with raters and sources lined up
{"weights.csv":15}the answers that count, each with its weight in every figure
{"results.json":15}all figures; also as table.tex, table.md, table.csv and charts/
{"methods.txt":15}a paragraph that describes the waves

Each wave's own archive has its design, wording, checks and texts.
"""
_RECOMPUTING = """\
To compute the results again from the answers: advstudy analyze THIS-FILE.zip

Or by hand, from weights.csv. Within one task and method, sum value x a column of weights:
  weight            gives the method's figure, on all its successes
  weight_against_B  gives its side of the comparison with the method B, on the sources that both flipped
  validity_weight   gives the factors of validity = similar x min(1, label / label of the originals),
                    where a rating of meaning counts as 1 in the top quarter of its scale, and otherwise as 0
"""


def export_archive(study: Study) -> Export:
    return Export(_zipped(_files(study)), "application/zip", "zip")


def export_pooled_archive(study: Study) -> Export:
    files = _pooled_files if study.pooled_waves.count() > 1 else _files
    return Export(_zipped(files(study)), "application/zip", "zip")


def _zipped(files: Files) -> Iterator[bytes]:
    """The zip file, piece by piece, so that neither memory nor the wait for its first byte grows with the answers."""
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, blocks in files:
            with archive.open(name, "w") as file:
                for block in blocks:
                    file.write(block)
                    yield from pipe.drain()
    yield from pipe.drain()


class _Pipe(io.RawIOBase):
    def __init__(self) -> None:
        self._waiting: list[bytes] = []

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._waiting.append(data)
        return len(data)

    def drain(self) -> list[bytes]:
        blocks, self._waiting = self._waiting, []
        return blocks


def _files(study: Study) -> Files:
    # Answers may still be arriving, and the figures must be those of the rows beside them.
    answers = study.answers.filter(pk__lte=study.answers.aggregate(last=Max("pk", default=0))["last"])
    report = study_report(study, answers)
    yield from _results(report, _CONTENTS, _manifest(study, report), report_charts(report, wave_alone(study)))
    yield "methods.txt", [methods_paragraph(study, report, answers).encode()]
    yield ANSWERS, answer_rows(answers).export("csv").blocks
    yield "weights.csv", weight_rows(study, answers).export("csv").blocks
    yield "responses.csv", response_rows(study, answers).export("csv").blocks
    yield "items.jsonl", item_rows(study).export("jsonl").blocks
    if report["metrics"] or study.judges.exists():
        yield "models.json", [orjson.dumps(study_model_agreement(study, answers), option=orjson.OPT_INDENT_2)]
    if study.judges.exists():
        yield "model-labelled-judgements.csv", judgement_rows(study).export("csv").blocks


def _pooled_files(study: Study) -> Files:
    waves = PooledWaves(study)
    report = waves.report()
    manifest = {
        "design": {"max_words": report["max_words"]},
        "attacks": [{"method": method, **counts} for method, counts in report["attacks"].items()],
    }
    yield from _results(report, _POOLED_CONTENTS, manifest, pooled_charts(study, report))
    yield "methods.txt", [pooled_paragraph(study).encode()]
    yield ANSWERS, waves.answer_rows().export("csv").blocks
    yield "weights.csv", waves.weight_rows().export("csv").blocks


def _results(report: Report, contents: str, manifest: Mapping[str, object], charts: Mapping[str, Chart]) -> Files:
    about = {
        "name": report["study"],
        "advstudy": version("advstudy"),
        "simulated": report["simulated"],
        "provisional": report["provisional"],
        "warnings": report["warnings"],
        "measures": [result["measure"] for result in report["tasks"].values()],
        "metrics": report["metrics"],
    }
    readme = [report["study"], *captions.cautions(report), f"{contents}\n{_RECOMPUTING}"]
    yield "README.txt", ["\n\n".join(readme).encode()]
    yield MANIFEST, [orjson.dumps({**about, **manifest}, option=orjson.OPT_INDENT_2 | orjson.OPT_SORT_KEYS)]
    yield "results.json", [orjson.dumps(report, option=orjson.OPT_INDENT_2)]
    for extension, (write, _) in typesetting.FORMATS.items():
        yield f"table.{extension}", [write(report).encode()]
    for name, chart in charts.items():
        yield f"charts/{name}.svg", [chart.standalone().encode()]


def _manifest(study: Study, report: Report) -> dict[str, object]:
    asked = study.questionnaire
    return {
        "simulation": study.simulation,
        "launched_at": study.launched_at,
        "closed_at": study.closed_at,
        "tasks": [task.name for task in study.tasks],
        "design": {name: getattr(study, name) for name in (*Study.DESIGN, "entry")} | study.text_form._asdict(),
        "wording": {name: getattr(study, name) for name in Study.WORDING},
        "questions": [definition_of(question) for question in asked.questions.values()],
        "options": {question.key: question.options for question in asked.questions.values()},
        "attacks": [
            {"method": m.name, **report["attacks"][m.name]}
            | {"dataset": m.dataset, "recipe": m.recipe, "lexicon_version": m.lexicon_version}
            for m in study.methods.all()
        ],
        "checks_and_practice": [
            {
                "item": item.pk,
                "kind": item.get_kind_display(),
                "task": asked.pages[item.task].name if item.task else None,
                "original": item.original,
                "text": item.text,
                "passing_choices": item.accepted,
            }
            for item in study.items.filter(kind__gt=Kind.DATA)
        ],
    }
