"""The `advstudy` command: Django's own, with a shorter front page."""

import os
import sys
from importlib.metadata import version
from io import TextIOWrapper
from pathlib import Path

import django
from django.core.management import execute_from_command_line, get_commands, load_command_class

OUR_APPS = ("attacks", "annotation", "advstudy")


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "advstudy.settings")
    # Threads that spin on a busy core slow a model fourfold, so leave one free. Workers come one to a core.
    spare_cores = 1 if sys.argv[1:2] == ["worker"] else max(1, (os.cpu_count() or 1) - 1)
    os.environ.setdefault("OMP_NUM_THREADS", str(spare_cores))
    sys.path.append(str(Path.cwd()))  # so that --victim my_model:predict finds my_model.py here
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    match sys.argv[1:]:
        case [] | ["-h" | "--help" | "help"]:
            print(_overview())
        case ["--version"]:
            print(version("advstudy"))
        case arguments:
            execute_from_command_line(["advstudy", *arguments])


def _overview() -> str:
    django.setup()
    lines = [
        f"  {name:17}{load_command_class(app, name).help.partition('. ')[0].rstrip('.')}"
        for name, app in sorted(get_commands().items())
        if app in OUR_APPS
    ]
    advice = "New here? Try 'advstudy demo'. Django's commands work too: 'advstudy help --commands'."
    return "\n\n".join(["usage: advstudy COMMAND [--help]", "\n".join(lines), advice])
