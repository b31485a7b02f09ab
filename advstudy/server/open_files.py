"""How many connections a process can afford. macOS starts it with only 256 open files."""

import sys

from advstudy.server.threads import MOST_TRANSFERS, WEB_THREADS

MOST_CONNECTIONS = 1000
FILES_PER_CONNECTION = 2  # its socket, and a file that it is sending or receiving
OTHER_FILES = 32 + 3 * (WEB_THREADS + MOST_TRANSFERS)  # each thread has SQLite's


def room_for_connections() -> int:
    """Raises the process's limit first, as far as is needed and allowed."""
    if sys.platform == "win32":
        return 500  # it has no such limit, but can watch only 512 sockets
    import resource

    wanted = OTHER_FILES + FILES_PER_CONNECTION * MOST_CONNECTIONS
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, allowed), hard))
    return max(WEB_THREADS + MOST_TRANSFERS, (allowed - OTHER_FILES) // FILES_PER_CONNECTION)
