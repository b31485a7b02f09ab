"""Whom to pay: the one export that holds panel ids."""

from annotation.models import Study
from annotation.reports.exports import Rows
from annotation.services.exits import outcome_of


def payment_rows(study: Study) -> Rows:
    """The outcome follows the panels' rules, so someone may be owed payment although their answers are excluded."""
    volunteers = study.volunteers.exclude(panel_id=None).select_related("panel_id")
    rows = (
        (v.panel_id.value, v.pseudonym, outcome_of(v).value, v.failed_instructed, v.consented_at, v.seen_at)
        for v in volunteers
    )
    return Rows(["panel_id", "rater", "outcome", "failed_instructed_checks", "started_at", "last_seen_at"], rows)
