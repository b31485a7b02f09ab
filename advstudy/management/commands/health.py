from typing import Any

from django.db import connection
from kombu.exceptions import OperationalError as BrokerError

from advstudy.celery import app
from attacks.errors import InputError
from attacks.management import base


class Command(base.Command):
    help = "Check that this machine reaches the database and the broker."
    needs_database = False

    def run(self, **options: Any) -> dict[str, Any]:
        connection.ensure_connection()
        try:
            with app.connection_for_write() as broker:
                broker.ensure_connection(max_retries=0)
        except BrokerError as error:
            raise InputError(f"The broker is not available: {error}") from error
        return {"database": connection.vendor, "broker": broker.transport.driver_type}
