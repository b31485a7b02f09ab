from typing import Any

from django.db import connection

from advstudy.celery import app
from advstudy.server.disk import disk_trouble
from attacks import schema
from attacks.errors import InputError
from attacks.management import base


class Command(base.Command):
    help = "Check that this machine can write, and reaches the broker and a database of this version."
    needs_database = False

    def run(self, **options: Any) -> dict[str, Any]:
        if trouble := disk_trouble():
            raise InputError(trouble)
        schema.check()
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
        return {"database": connection.vendor, "broker": broker.transport.driver_type}
