from typing import Any

from attacks.jobs.tasks import sweep_forever
from attacks.management import base


class Command(base.Command):
    help = "Recover the jobs of dead workers and lost messages, until stopped."
    offers_json = False

    def run(self, **options: Any) -> None:
        sweep_forever()
