import logging

from advstudy.accounts.tokens import make_token
from advstudy.server.logs import RedactingFormatter
from annotation.models.studies import new_token


def test_a_private_link_is_cut_from_a_logged_path():
    record = logging.makeLogRecord({"msg": "Internal Server Error: %s", "args": (f"/v/{new_token()}/withdraw/",)})
    assert RedactingFormatter().format(record) == "Internal Server Error: /v/…/withdraw/"


def test_tokens_and_panel_ids_are_cut_from_a_traceback_too(researcher):
    _, secret = make_token(user=researcher.user, name="script")
    error = ValueError(f"Key (token)=({new_token()}) in /s/{new_token()}/?PROLIFIC_PID=5f3a by {secret}")
    record = logging.makeLogRecord({"msg": "Failed", "exc_info": (ValueError, error, None)})
    assert RedactingFormatter().format(record) == "Failed\nValueError: Key (token)=(…) in /s/…/?… by advstudy_…"
