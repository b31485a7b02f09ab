"""The embedded broker: a folder of messages, for when no CELERY_BROKER_URL is set."""

import time
import uuid
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import virtual
from kombu.utils.json import dumps, loads


class Channel(virtual.Channel):
    """kombu's own filesystem channel names a message before writing it, so a worker can read half of one."""

    @cached_property
    def folder(self) -> Path:
        return self.connection.client.transport_options["folder"]

    @cached_property
    def _listed(self) -> dict[str, list[Path]]:
        return defaultdict(list)

    def _put(self, queue: str, message: dict[str, Any], **kwargs: Any) -> None:
        self.folder.mkdir(exist_ok=True)
        draft = self.folder / f"{time.time_ns()}-{uuid.uuid4().hex}"
        draft.write_text(dumps(message))
        draft.rename(draft.with_suffix(f".{queue}"))

    def _get(self, queue: str, timeout: float | None = None) -> dict[str, Any]:
        listed = self._listed[queue]
        if not listed:  # listing the folder for every message would make a long queue quadratic
            listed += sorted(self.folder.glob(f"*.{queue}"), reverse=True)
        while listed:
            path = listed.pop()
            try:
                message = path.read_text()
                path.unlink()
                return loads(message)
            except (FileNotFoundError, ValueError):  # another worker took it, or a power cut left it empty
                continue
        raise Empty

    def _size(self, queue: str) -> int:
        return sum(1 for _ in self.folder.glob(f"*.{queue}"))


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "folder"
