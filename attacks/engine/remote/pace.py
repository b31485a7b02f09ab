"""Spaces an endpoint's requests evenly, among all the threads and processes that share a home folder."""

import hashlib
import sqlite3
import time
from contextlib import closing

from attacks.engine.remote.endpoints import Endpoint
from attacks.home import open_home

_BOOK = "INSERT INTO turns VALUES (?, ?) ON CONFLICT (url) DO UPDATE SET at = max(at + ?, excluded.at) RETURNING at"


def book_turn(endpoint: Endpoint) -> float:
    """The time, on the clock of `time.time`, at which one more request may go."""
    url = hashlib.sha256(endpoint.url.encode()).hexdigest()
    with closing(sqlite3.connect(open_home() / "turns.sqlite3", timeout=60)) as turns, turns:
        turns.execute("PRAGMA synchronous = OFF")
        turns.execute("CREATE TABLE IF NOT EXISTS turns (url TEXT PRIMARY KEY, at REAL)")
        [(turn,)] = turns.execute(_BOOK, (url, time.time(), 60 / endpoint.requests_per_minute))
    return turn
