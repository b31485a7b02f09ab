"""The web server's threads, which no download or upload may keep from volunteers.

A thread that turns out to be serving a long transfer steps aside: a new one takes its place, and it ends with its
request. So the same few threads are always there for short requests, however slowly others read or send.
"""

import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue

from django.db import connections

WEB_THREADS = 4
MOST_TRANSFERS = 12  # each has a thread and a connection to the database

Task = Callable[[], object]


class Threads:
    def __init__(self, count: int = WEB_THREADS) -> None:
        self._tasks: SimpleQueue[tuple[Task, socket.socket]] = SimpleQueue()
        self._moved_at: dict[socket.socket, float] = {}  # for the client of each transfer
        self._lock = threading.Lock()
        for _ in range(count):
            WebThread(self).start()

    def add(self, task: Task, client: socket.socket) -> None:
        self._tasks.put((task, client))

    def take(self) -> tuple[Task, socket.socket]:
        return self._tasks.get()

    def note_progress(self, client: socket.socket) -> None:
        """One transfer too many breaks off the one that has stood still for longest."""
        with self._lock:
            self._moved_at[client] = time.monotonic()
            if len(self._moved_at) > MOST_TRANSFERS:
                stalled = min(self._moved_at, key=self._moved_at.__getitem__)
                del self._moved_at[stalled]
                with suppress(OSError):  # it may have just gone
                    stalled.shutdown(socket.SHUT_RDWR)

    def forget(self, client: socket.socket) -> None:
        with self._lock:
            self._moved_at.pop(client, None)


class WebThread(threading.Thread):
    def __init__(self, threads: Threads) -> None:
        super().__init__(daemon=True)
        self._threads = threads
        self._aside = False

    def run(self) -> None:
        while not self._aside:
            task, self._client = self._threads.take()
            task()
        self._threads.forget(self._client)
        connections.close_all()

    def step_aside(self) -> None:
        if not self._aside:
            self._aside = True
            WebThread(self._threads).start()
        self._threads.note_progress(self._client)


def transferring() -> None:
    """Say that this request is a long transfer, and that it has just moved on."""
    if isinstance(thread := threading.current_thread(), WebThread):
        thread.step_aside()
