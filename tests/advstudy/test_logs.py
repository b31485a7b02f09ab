import logging

from advstudy.logs import RedactingFormatter
from annotation.models.studies import new_token


def test_a_private_link_is_cut_from_a_logged_path():
    record = logging.makeLogRecord({"msg": "Internal Server Error: %s", "args": (f"/v/{new_token()}/withdraw/",)})
    assert RedactingFormatter().format(record) == "Internal Server Error: /v/…/withdraw/"
