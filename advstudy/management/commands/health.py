from typing import Any

from django.db import connection

from advstudy.celery import app
from attacks import schema
from attacks.management import base


class Command(base.Command):
    help = "Check that this machine reaches the database and the broker, and that the database is of this version."
    needs_database = False

    def run(self, **options: Any) -> dict[str, Any]:
        schema.check()
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
        return {"database": connection.vendor, "broker": broker.transport.driver_type}
