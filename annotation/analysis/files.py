"""A report from a file: a study's archive, or a table of ratings. No database is involved."""

import zipfile
import zlib
from dataclasses import replace
from typing import IO, Any

import orjson

from annotation.analysis.findings import analyse
from annotation.analysis.ratings import RatingFileOptions, read_ratings
from annotation.analysis.schema import AttackCounts, Report
from annotation.stats.estimates import FIVE_POINTS, Scale
from attacks.errors import InputError
from attacks.formats import limits
from attacks.formats.tables import Problem

MANIFEST, ANSWERS = "study.json", "answers.csv"


def analyse_file(
    file: IO[bytes], *, scale: Scale = FIVE_POINTS, options: RatingFileOptions | None = None
) -> tuple[Report, list[Problem]]:
    """Returns the file's report, and the rows that had to be left out of it."""
    if not scale.low < scale.high:
        raise InputError("Give the scale's lowest value first, then its highest, as in --scale 1 7.", "scale")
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
    table, simulated, problems = read_ratings(file, scale=scale, options=options)
    if not len(table):
        raise InputError("The file has no answers." + "".join(f" Line {n}: {text}" for n, text in problems[:3]), "file")
    return analyse(table, simulated=simulated), problems


def _analyse_archive(archive: zipfile.ZipFile, folder: str) -> tuple[Report, list[Problem]]:
    if folder + ANSWERS not in archive.namelist():
        raise InputError(f"The archive is damaged: it has no {ANSWERS}.", "file")
    for member in (archive.getinfo(folder + MANIFEST), archive.getinfo(folder + ANSWERS)):
        limits.check_unpacked_size(member.file_size, member.compress_size)
    try:
        study = orjson.loads(archive.read(folder + MANIFEST))
        attacks = {str(attack["method"]): _attack(attack) for attack in study["attacks"]}
        name, tasks = str(study["name"]), list(study["tasks"])
        provisional, simulated = bool(study["provisional"]), bool(study["simulated"])
    except (ValueError, KeyError, TypeError):
        raise InputError(f"The archive's {MANIFEST} is damaged, or is not from advstudy.", "file") from None
    with archive.open(folder + ANSWERS) as answers:
        table, _, problems = read_ratings(answers, methods=list(attacks))
    table = replace(table, tasks_asked=tasks)
    return analyse(table, study=name, attacks=attacks, provisional=provisional, simulated=simulated), problems


def _attack(counts: dict[str, Any]) -> AttackCounts:
    shared, successful, attempted = counts["shared"], counts["successful"], counts["attempted"]
    if not 0 <= shared <= successful <= (successful if attempted is None else attempted):
        raise ValueError
    return AttackCounts(victim=str(counts["victim"]), successful=successful, attempted=attempted, shared=shared)
