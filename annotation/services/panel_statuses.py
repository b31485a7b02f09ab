"""Prolific's export of statuses. To return a submission is how its members withdraw."""

from collections import defaultdict
from typing import IO

from annotation.models import Ending, Entry, Progress, Study, Volunteer
from annotation.services.erasure import withdraw
from attacks.errors import InputError
from attacks.formats.file_options import FileOptions
from attacks.formats.tables import open_table

COLUMNS = {"participant_id": ["Participant id", "PROLIFIC_PID"], "status": ["Status"]}
RETURNED = {"RETURNED"}
SUBMITTED = {"APPROVED", "AWAITING REVIEW"}


def erase_returned(study: Study, file: IO[bytes]) -> list[Volunteer]:
    """Gives those who were erased just now. The same file may be read any number of times."""
    if study.entry != Entry.PANEL:
        raise InputError("This study is not entered through a panel.")
    statuses = _read(file)
    members = dict(study.panel_ids.values_list("value", "volunteer"))
    # Someone who returned another study may have finished this one.
    submitted = {member for member, theirs in statuses.items() if theirs & SUBMITTED}
    if 2 * len(submitted & members.keys()) < len(submitted) or not statuses.keys() & members.keys():
        raise InputError("This seems to be another study’s export: most of its people never came here.", "file")
    returned = [volunteer for member, volunteer in members.items() if statuses.get(member) == RETURNED]
    erased = list(study.volunteers.filter(pk__in=returned).exclude(progress=Progress.WITHDRAWN))
    for volunteer in erased:
        withdraw(volunteer)
    # A return gives up the payment, even of someone who had completed.
    study.volunteers.filter(pk__in=returned).update(outcome=Ending.WITHDRAWN)
    return erased


def _read(file: IO[bytes]) -> dict[str, set[str]]:
    statuses = defaultdict(set)
    with open_table(file, COLUMNS, required=COLUMNS, options=FileOptions()) as table:
        for row in table:
            statuses[row["participant_id"].strip()].add(row["status"].strip().upper())
        if table.problems:
            raise table.refusal("Some rows cannot be read, so nobody was erased.")
    return statuses
