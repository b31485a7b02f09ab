"""The web server of `advstudy serve`. With no proxy before it, it must bear idle, slow and oversized clients itself."""

import socket
import time
from operator import attrgetter

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import DatabaseError, close_old_connections
from waitress import wasyncore
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import TcpWSGIServer

from advstudy.server.open_files import room_for_connections
from advstudy.server.request_size import LARGEST_FROM_A_STRANGER, LARGEST_REQUEST, has_account
from advstudy.server.threads import Threads
from advstudy.server.transfers import SHORT_BYTES

# How long a silent connection is safe from a newcomer, when there is no room for both.
SECONDS_IF_IDLE = 0.25
SECONDS_IF_TRANSFERRING = 5


class StrangersBody(OverflowableBuffer):
    """Keeps just enough to be refused as too large. The rest is read and dropped, so that the refusal arrives."""

    def append(self, received: bytes) -> None:
        if len(self) <= LARGEST_FROM_A_STRANGER:
            super().append(received)


class Parser(HTTPRequestParser):
    is_upload = False

    def parse_header(self, header_plus: bytes) -> None:
        """Waitress stores a whole body before Django sees who sent it."""
        super().parse_header(header_plus)
        if self.body_rcv is not None and (self.chunked or self.content_length > LARGEST_FROM_A_STRANGER):
            self.is_upload = self._has_account()
            if not self.is_upload:
                self.body_rcv.buf = StrangersBody(self.adj.inbuf_overflow)

    def _has_account(self) -> bool:
        try:
            close_old_connections()
            return has_account(self.headers.get("COOKIE", ""), self.headers.get("AUTHORIZATION", ""))
        except DatabaseError:
            return False


class Connection(HTTPChannel):
    parser_class = Parser

    @property
    def safe_until(self) -> float:
        if self.requests:
            return float("inf")
        transferring = self.total_outbufs_len or (self.request and self.request.is_upload)
        return self.last_activity + (SECONDS_IF_TRANSFERRING if transferring else SECONDS_IF_IDLE)

    def service(self) -> None:
        """Of requests sent in a row, answer one and hang up: for the next, a thread would wait on the reader."""
        with self.requests_lock:
            if len(self.requests) > 1:
                self.requests[0].headers["CONNECTION"] = "close"
                del self.requests[1:]
        super().service()


class WebServer(TcpWSGIServer):
    """When it is full, a newcomer takes the place of the connection that has been idle for longest."""

    channel_class = Connection

    def __init__(self, listener: socket.socket) -> None:
        self._room = room_for_connections()
        super().__init__(
            get_wsgi_application(),
            _sock=listener,
            bind_socket=False,
            sockinfo=(listener.family, listener.type, listener.proto, listener.getsockname()),
            dispatcher=Threads(),
            connection_limit=2 * self._room,  # never reached: waitress would lock newcomers out
            max_request_body_size=LARGEST_REQUEST,
            outbuf_high_watermark=SHORT_BYTES + 4096,  # with room for the headers
            clear_untrusted_proxy_headers=not settings.BEHIND_HTTPS_PROXY,
        )

    def run(self) -> None:
        wasyncore.loop(SECONDS_IF_IDLE, use_poll=True, map=self._map)

    def add_task(self, connection: Connection) -> None:
        self.task_dispatcher.add(connection.service, connection.socket)

    def readable(self) -> bool:
        listening = super().readable()
        return listening and (len(self.active_channels) < self._room or self._idlest().safe_until < time.time())

    def handle_accept(self) -> None:
        super().handle_accept()
        if len(self.active_channels) > self._room and (idlest := self._idlest()).safe_until < time.time():
            idlest.handle_close()

    def _idlest(self) -> Connection:
        return min(list(self.active_channels.values()), key=attrgetter("safe_until"))
