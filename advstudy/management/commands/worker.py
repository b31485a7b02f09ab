import os
import signal
import sys
import threading
import warnings
from argparse import SUPPRESS, ArgumentParser
from typing import Any, NoReturn

from celery.exceptions import SecurityWarning, WorkerShutdown
from celery.signals import worker_ready

from advstudy.celery import app
from attacks.management import base


class Command(base.Command):
    help = "Run one Celery worker. Start one for each core that you can spare, on any machine."
    offers_json = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--until-input-ends", action="store_true", help=SUPPRESS)

    def run(self, **options: Any) -> None:
        if options["until_input_ends"]:
            threading.Thread(target=_exit_with_supervisor, daemon=True).start()
        os.environ["CELERY_SKIP_CHECKS"] = "1"  # they would load every page's code into the worker
        warnings.simplefilter("ignore", SecurityWarning)  # about root, and a --uid option that we lack
        worker_ready.connect(_stop_when_told)
        # The solo pool never forks, which torch and CUDA do not survive.
        app.Worker(
            pool="solo",
            quiet=True,
            redirect_stdouts=False,
            without_mingle=True,
            without_gossip=True,
            without_heartbeat=True,
        ).start()


def _stop_when_told(**details: Any) -> None:
    """Celery would first finish the job in hand, and be killed for taking so long. This way the job is handed back."""

    def stop(*details: Any) -> NoReturn:
        raise WorkerShutdown(0)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)


def _exit_with_supervisor() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)
