"""Times `advstudy backup` and `restore` at a million answers: from SQLite to PostgreSQL and back.

The baselines are pg_dump and pg_restore on the same database. It starts a PostgreSQL of its own.
"""

import argparse
import os
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.imports import measure
from tests.system.installation import Installation, new_database
from tests.system.servers import Postgres, program


def fill(answers: int) -> None:
    """Called inside the installation."""
    from tests.annotation.answered import answered_study

    answered_study(answers)


def show(title: str, command: list[object], environment: dict[str, str]) -> None:
    cost, _ = measure(list(map(str, command)), environment)
    print(f"{title:<24}{cost.seconds:6.1f} s {cost.cpu_seconds:6.1f} CPU s {cost.megabytes:6.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=1_000_000)
    answers = parser.parse_args().answers
    with TemporaryDirectory() as name, closing(Postgres()) as postgres, new_database(postgres.url) as spare:
        folder = Path(name)
        laptop, server = Installation(folder), Installation(folder, postgres.url)
        other = Installation(folder / "other")
        for installation in (laptop, server, other):
            installation.run("migrate")
        laptop.call(fill, answers)
        for title, installation, *arguments in [
            ("backup from SQLite", laptop, "backup", folder / "first"),
            ("restore to PostgreSQL", server, "restore", folder / "first"),
            ("backup from PostgreSQL", server, "backup", folder / "second"),
            ("restore to SQLite", other, "restore", folder / "second"),
        ]:
            show(title, [*installation.command, *arguments], installation.environment)
        show("pg_dump", [program("pg_dump"), "-Fc", "-f", folder / "dump", postgres.url], dict(os.environ))
        show("pg_restore", [program("pg_restore"), "-d", spare, folder / "dump"], dict(os.environ))
        [(restored,)] = other.query("SELECT count(*) FROM annotation_answer")
        print(f"{restored:,} answers came back, through a file of {(folder / 'second').stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
