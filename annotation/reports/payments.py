"""Whom to pay: the one export that holds panel ids."""

from annotation.models import Study
from annotation.reports.rows import PaymentRow
from annotation.services.exits import outcome_of
from attacks.services.exports import RowStream


def payment_rows(study: Study) -> RowStream:
    volunteers = study.volunteers.exclude(panel_id=None).select_related("panel_id")
    rows = (
        (v.panel_id.value, v.pseudonym, outcome_of(v).value, v.failed_instructed, v.consented_at, v.seen_at)
        for v in volunteers
    )
    return RowStream(list(PaymentRow.__annotations__), rows)
