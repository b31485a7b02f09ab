"""The web processes of docker-compose.yml. The proxy before them bears idle connections and slow, short requests."""

import socket
import sys
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Any

from gunicorn.workers.gthread import TConn, ThreadWorker

from advstudy.server.open_files import room_for_connections
from advstudy.server.threads import Threads
from advstudy.server.transfers import FORM_BYTES, WatchedBody


class Pool(Executor):
    def __init__(self, count: int) -> None:
        self._threads = Threads(count)

    def submit(self, handle: Callable[[TConn], Any], connection: TConn) -> Future:  # type: ignore[override]
        future: Future = Future()

        def task() -> None:
            try:
                future.set_result(handle(connection))
            except Exception as error:
                future.set_exception(error)

        self._threads.add(task, connection.sock)
        return future


class WebProcess(ThreadWorker):
    def init_process(self) -> None:
        self.worker_connections = room_for_connections()
        self.max_keepalived = self.worker_connections // 2  # so that idle ones leave room for newcomers
        if sys.platform == "linux":
            # A thread would wait five seconds on each connection that the proxy has opened and not yet used.
            for listener in self.sockets:
                listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_DEFER_ACCEPT, self.cfg.keepalive)
        super().init_process()

    def get_thread_pool(self) -> Pool:
        return Pool(self.cfg.threads)

    def handle_request(self, request: Any, connection: TConn) -> bool:
        if int(dict(request.headers).get("CONTENT-LENGTH", 0)) > FORM_BYTES:
            request.body = WatchedBody(request.body)
        return super().handle_request(request, connection)
