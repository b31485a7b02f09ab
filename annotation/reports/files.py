"""A report from a file: a study's archive, or a table of ratings. No database is involved."""

import zipfile
import zlib
from dataclasses import replace
from typing import IO

import orjson

from annotation.reports.findings import analyse
from annotation.reports.ratings import read_ratings
from annotation.reports.schema import Attack, Report
from annotation.stats.estimates import FIVE_POINTS, Scale
from attacks.errors import InputError
from attacks.formats import limits
from attacks.formats.tables import Problem

MANIFEST, ANSWERS = "study.json", "answers.csv"


def analyse_file(
    file: IO[bytes], *, scale: Scale = FIVE_POINTS, columns: dict[str, str] | None = None
) -> tuple[Report, list[Problem]]:
    """The report, and the rows that had to be left out of it."""
    if not scale.low < scale.high:
        raise InputError("Give the scale's lowest value first, then its highest, as in --scale 1 7.", "scale")
    if zipfile.is_zipfile(file):
        try:
            with zipfile.ZipFile(file) as archive:
                # Unpacked and packed again, an archive has gained a folder.
                for name in archive.namelist():
                    if name.rpartition("/")[2] == MANIFEST:
                        return _analyse_archive(archive, name.removesuffix(MANIFEST))
        except (zipfile.BadZipFile, zlib.error, orjson.JSONDecodeError, KeyError, TypeError, AttributeError):
            raise InputError("The archive is damaged, or is not a study's archive from advstudy.", "file") from None
    file.seek(0)
    table, simulated, problems = read_ratings(file, scale=scale, columns=columns)
    if not len(table):
        raise InputError("The file has no answers." + "".join(f" Line {n}: {text}" for n, text in problems[:3]), "file")
    return analyse(table, simulated=simulated), problems


def _analyse_archive(archive: zipfile.ZipFile, folder: str) -> tuple[Report, list[Problem]]:
    limits.check_unpacked_size(sum(archive.getinfo(folder + name).file_size for name in (MANIFEST, ANSWERS)))
    study = orjson.loads(archive.read(folder + MANIFEST))
    attacks = {
        name: Attack(victim=a["victim"], successful=a["successful"], attempted=a["attempted"], shared=a["shared"])
        for name, a in study["attacks"].items()
    }
    with archive.open(folder + ANSWERS) as answers:
        table, _, problems = read_ratings(answers, methods=list(attacks))
    report = analyse(
        replace(table, tasks_asked=study["tasks"]),
        study=study["name"],
        attacks=attacks,
        provisional=study["provisional"],
        simulated=study["simulated"],
    )
    return report, problems
