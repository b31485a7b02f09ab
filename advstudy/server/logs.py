import logging
import re

# Every private link and API token ends in a long hexadecimal number. A link's query may hold a panel id.
_SECRET = re.compile(r"[0-9a-f]{24,}|(?<=/\?)\S+")


class RedactingFormatter(logging.Formatter):
    """Servers log the path of a failed request, and a database's error quotes the row that it refused."""

    def format(self, record: logging.LogRecord) -> str:
        return _SECRET.sub("…", super().format(record))
