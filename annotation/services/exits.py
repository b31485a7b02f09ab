"""How someone's part in a study ended, and where their panel wants them sent."""

from enum import StrEnum
from typing import NamedTuple
from urllib.parse import parse_qs, quote, urlsplit

from annotation.models import Progress, State, Study, Volunteer
from annotation.models.validators import ID_PLACEHOLDER

SHORT_STUDY_SECONDS = 5 * 60


class Outcome(StrEnum):
    COMPLETED = "completed"
    FAILED = "failed checks"
    DECLINED = "no consent"
    WITHDRAWN = "withdrew"
    FULL = "study full"
    UNFINISHED = "unfinished"


class Exit(NamedTuple):
    url: str
    code: str  # Prolific's, to type in should the link fail


def outcome_of(volunteer: Volunteer) -> Outcome:
    """For payment. As Prolific rules, only instructed checks count: two failures, or one in under five minutes."""
    study = volunteer.study
    if volunteer.progress == Progress.WITHDRAWN:
        return Outcome.WITHDRAWN
    cut_short = study.closed_at and (study.closed_at - volunteer.seen_at).total_seconds() < study.lease_minutes * 60
    if volunteer.progress != Progress.FINISHED and not (study.state == State.CLOSED and cut_short):
        return Outcome.UNFINISHED
    enough_to_reject = 1 if study.planned_seconds < SHORT_STUDY_SECONDS else 2
    failed = volunteer.excluded and volunteer.failed_instructed >= enough_to_reject
    return Outcome.FAILED if failed else Outcome.COMPLETED


def exit_for(study: Study, outcome: Outcome, panel_id: str) -> Exit | None:
    template = {
        Outcome.COMPLETED: study.exit_completed,
        Outcome.FAILED: study.exit_failed or study.exit_completed,
        Outcome.DECLINED: study.exit_declined,
        Outcome.WITHDRAWN: study.exit_declined,
        Outcome.FULL: study.exit_full,
        Outcome.UNFINISHED: study.exit_full,
    }[outcome]
    if not template:
        return None
    url = template.replace(ID_PLACEHOLDER, quote(panel_id, safe=""))
    return Exit(url, parse_qs(urlsplit(url).query).get("cc", [""])[0])
