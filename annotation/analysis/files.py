"""A report from a file: a study's archive, or a table of ratings. No database is involved."""

import zipfile
import zlib
from typing import IO, Any

import orjson

from annotation.analysis.findings import analyse
from annotation.analysis.rating_columns import OWN_EXPORT
from annotation.analysis.ratings import RatingFileOptions, Ratings, read_ratings
from annotation.analysis.schema import AttackCounts, Report, ScoreMean, ScoreSummary
from annotation.analysis.values import stated_scale
from annotation.questions.definitions import revised
from annotation.questions.measures import Measure, QuestionRole
from annotation.questions.ready_made import READY_MADE
from annotation.stats.scales import Scale
from attacks.errors import InputError
from attacks.formats import limits
from attacks.formats.tables import Table

MANIFEST, ANSWERS = "study.json", "answers.csv"
_UNWEIGHTED = (
    "No column “shared_share” says how a method’s successes divide between the strata, so its answers count equally. "
    "A study’s archive has those shares."
)
_ANSWERS_ALONE = (
    "Answers alone give no success rate, validity or validated rate. For those, and for the wording of your own "
    "questions, analyse the study’s archive."
)
_MAYBE_OPEN = "The file does not say whether its study was closed. The p-values and verdicts hold only if it was."


def analyse_file(
    file: IO[bytes], *, scale: Scale | None = None, options: RatingFileOptions | None = None
) -> tuple[Report, Table]:
    """Returns the file's report, and its table, which tells how it was read."""
    options = options or RatingFileOptions()
    scale = stated_scale(scale, options.word_list)
    if zipfile.is_zipfile(file):
        try:
            with zipfile.ZipFile(file) as archive:
                # Unpacked and packed again, an archive has gained a folder.
                for name in archive.namelist():
                    if name.rpartition("/")[2] == MANIFEST:
                        return _analyse_archive(archive, name.removesuffix(MANIFEST))
        except (zipfile.BadZipFile, zlib.error):
            raise InputError("The archive is damaged or cut short, and cannot be unpacked.", "file") from None
    file.seek(0)
    ratings = read_ratings(file, options, scale)
    return analyse_ratings(ratings), ratings.table


def analyse_ratings(ratings: Ratings) -> Report:
    answers, simulated, provisional, table, *_ = ratings
    if not len(answers):
        raise table.refusal(" ".join(["The file has no answers.", *table.notes]))
    report = analyse(answers, simulated=simulated, provisional=provisional)
    if OWN_EXPORT in table.columns:
        report["warnings"] += [_ANSWERS_ALONE] if "provisional" in table.columns else [_ANSWERS_ALONE, _MAYBE_OPEN]
    if "shared_share" not in table.columns and not answers.shared.all():
        report["warnings"].append(_UNWEIGHTED)
    return report


def _analyse_archive(archive: zipfile.ZipFile, folder: str) -> tuple[Report, Table]:
    if folder + ANSWERS not in archive.namelist():
        raise InputError(f"The archive is damaged: it has no {ANSWERS}.", "file")
    for member in (archive.getinfo(folder + MANIFEST), archive.getinfo(folder + ANSWERS)):
        limits.check_unpacked_size(member.file_size, member.compress_size)
    try:
        study = orjson.loads(archive.read(folder + MANIFEST))
        attacks = {str(attack["method"]): _attack(attack) for attack in study["attacks"]}
        name, measures = str(study["name"]), _measures(study)
        provisional, simulated = bool(study["provisional"]), bool(study["simulated"])
        metrics = [_metric(each) for each in study.get("metrics", [])]
        warnings = list(map(str, study.get("warnings", [])))
        max_words = int(study["design"]["max_words"] or 0) or None
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"The archive's {MANIFEST} is damaged, or is not from advstudy.", "file") from None
    with archive.open(folder + ANSWERS) as file:
        ratings = read_ratings(file, RatingFileOptions(), methods=list(attacks), measures=measures)
    answers, table = ratings.answers, ratings.table
    report = analyse(
        answers if "shared_share" in table.columns else answers.with_shares(attacks),  # it differs between waves
        study=name,
        attacks=attacks,
        max_words=max_words,
        provisional=provisional,
        simulated=simulated,
    )
    report["metrics"] = metrics
    report["warnings"] = list(dict.fromkeys(report["warnings"] + warnings))  # the answers cannot tell those about waves
    return report, table


def _measures(study: dict[str, Any]) -> list[Measure]:
    if "measures" in study:
        return [Measure(**each | {"role": QuestionRole(each["role"])}) for each in study["measures"]]
    # Version 0.1.0 had only ready-made questions, which could be reworded.
    wording = study["wording"]["questions"]
    asked = sorted((READY_MADE[key] for key in study["tasks"]), key=lambda question: question.code)
    return [
        revised(question, {"wording": wording.get(question.key, question.wording)}).measures[0] for question in asked
    ]


def _attack(counts: dict[str, Any]) -> AttackCounts:
    shared, successful, attempted = counts["shared"], counts["successful"], counts["attempted"]
    if not 0 <= shared <= successful <= (successful if attempted is None else attempted):
        raise ValueError
    too_long = None if counts.get("too_long") is None else int(counts["too_long"])
    return AttackCounts(
        victim=str(counts["victim"]), successful=successful, attempted=attempted, shared=shared, too_long=too_long
    )


def _metric(stored: ScoreSummary) -> ScoreSummary:
    def mean(found: ScoreMean) -> ScoreMean:
        low, high = (None if end is None else float(end) for end in (found["low"], found["high"]))
        return ScoreMean(mean=float(found["mean"] or 0), low=low, high=high, items=int(found["items"]))

    methods = {method: mean(found) for method, found in stored["methods"].items()}
    return stored | {"name": str(stored["name"]), "model": str(stored["model"]), "methods": methods}
