import logging
import re

_TOKEN_IN_PATH = re.compile(r"(?<=/)[\w-]{16,}(?![\w.-])")


class RedactingFormatter(logging.Formatter):
    """Servers log the path of a failed request, and a volunteer's path is their private link."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        return _TOKEN_IN_PATH.sub("…", super().formatMessage(record))
