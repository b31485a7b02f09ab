"""What someone has earned as their part ends, and where their panel wants them sent."""

from typing import NamedTuple
from urllib.parse import parse_qs, quote, urlsplit

from annotation.models import Ending, Study, Volunteer
from annotation.models.validators import BARE_CODE, ID_PLACEHOLDER

SHORT_STUDY_MINUTES = 5


class Exit(NamedTuple):
    url: str  # empty for a panel that takes only a code
    code: str  # to type in, should the link fail or there be none


def earned(study: Study, volunteer: Volunteer) -> Ending:
    """The outcome of someone who has done all that they could.

    As Prolific rules, only instructed checks cost the payment: two failures, or one in a study that was said to take
    under five minutes. A study with no exit for that credits everyone.
    """
    if not volunteer.took_part:
        return Ending.FULL
    enough_to_reject = 1 if study.minutes < SHORT_STUDY_MINUTES else 2
    failed = study.exit_failed and volunteer.excluded and volunteer.failed_instructed >= enough_to_reject
    return Ending.FAILED if failed else Ending.COMPLETED


def exit_for(study: Study, outcome: str, panel_id: str) -> Exit | None:
    template = {
        Ending.COMPLETED: study.exit_completed,
        Ending.FAILED: study.exit_failed,
        Ending.DECLINED: study.exit_declined,
        Ending.WITHDRAWN: study.exit_declined,
        Ending.FULL: study.exit_full,
    }.get(Ending(outcome))
    if not template:
        return None
    if BARE_CODE.fullmatch(template):
        return Exit("", template)
    url = template.replace(ID_PLACEHOLDER, quote(panel_id, safe=""))
    return Exit(url, parse_qs(urlsplit(url).query).get("cc", [""])[0])
