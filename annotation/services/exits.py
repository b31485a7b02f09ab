"""How someone's part in a study ended, and where their panel wants them sent."""

from datetime import timedelta
from enum import StrEnum
from typing import NamedTuple
from urllib.parse import parse_qs, quote, urlsplit

from annotation.models import Progress, Study, Volunteer
from annotation.models.validators import ID_PLACEHOLDER

SHORT_STUDY_SECONDS = 5 * 60


class Ending(StrEnum):
    COMPLETED = "completed"
    FAILED = "failed checks"
    DECLINED = "no consent"
    WITHDRAWN = "withdrew"
    FULL = "study full"
    UNFINISHED = "unfinished"


class Exit(NamedTuple):
    url: str
    code: str  # Prolific's, to type in should the link fail


def outcome_of(volunteer: Volunteer) -> Ending:
    """Decides payment. As Prolific rules, only instructed checks count: two failures, or one in under five minutes."""
    study = volunteer.study
    if volunteer.progress == Progress.WITHDRAWN:
        return Ending.COMPLETED if volunteer.withdrew_after_completing else Ending.WITHDRAWN
    if volunteer.progress == Progress.NO_ROOM:
        return Ending.FULL
    if volunteer.progress != Progress.FINISHED and not _was_cut_short(volunteer):
        return Ending.UNFINISHED
    enough_to_reject = 1 if study.planned_seconds < SHORT_STUDY_SECONDS else 2
    failed = volunteer.excluded and volunteer.failed_instructed >= enough_to_reject
    return Ending.FAILED if failed else Ending.COMPLETED


def _was_cut_short(volunteer: Volunteer) -> bool:
    """Whether they were answering when the study closed."""
    study = volunteer.study
    if study.closed_at is None or study.closed_at - volunteer.seen_at > timedelta(minutes=study.lease_minutes):
        return False
    return volunteer.took_part


def exit_for(study: Study, outcome: Ending, panel_id: str) -> Exit | None:
    template = {
        Ending.COMPLETED: study.exit_completed,
        Ending.FAILED: study.exit_failed or study.exit_completed,
        Ending.DECLINED: study.exit_declined,
        Ending.WITHDRAWN: study.exit_declined,
        Ending.FULL: study.exit_full,
        Ending.UNFINISHED: study.exit_full,
    }[outcome]
    if not template:
        return None
    url = template.replace(ID_PLACEHOLDER, quote(panel_id, safe=""))
    return Exit(url, parse_qs(urlsplit(url).query).get("cc", [""])[0])
