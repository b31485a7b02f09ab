from typing import Any

from django.core.management.commands import migrate

from advstudy.backups.upgrade import migrating
from attacks import schema
from attacks.management.base import plain_errors
from attacks.schema import Schema


class Command(migrate.Command):
    help = "Upgrade the database, after keeping a backup. Stop the server and workers first."
    requires_system_checks = []  # they would connect before it is our turn

    def handle(self, *args: Any, **options: Any) -> None:
        with plain_errors(), schema.taking_turns(refuse=[Schema.NEWER]) as found:
            nothing_to_do = found is Schema.CURRENT and not options["migration_name"]
            if nothing_to_do or options["plan"] or options["check_unapplied"]:
                super().handle(*args, **options)
            else:
                with migrating(found, self.stdout.write):
                    super().handle(*args, **options)

    def migration_progress_callback(self, *progress: Any) -> None:
        schema.settle_keys()
        super().migration_progress_callback(*progress)
