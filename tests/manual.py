"""Running the programs of a manual as they are printed."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from tests.samples import REVIEWS

DOCS = Path(__file__).parents[1] / "docs"


def programs(page, language):
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    return [program for marked, program in blocks if marked == language]


def run_python(program, folder, environment=None):
    return _output([sys.executable, "-c", program], folder, environment)


def run_shell(program, folder, environment):
    command = f'advstudy() {{ {shlex.quote(sys.executable)} -m advstudy "$@"; }}\n'
    return _output(["bash", "-e", "-c", command + program], folder, environment)


def check_api_example(page, installation, address):
    """It goes from a file to a table."""
    [example] = programs(page, "python")
    checks = (
        "assert len(answers) > 100 and answers['simulated'].all() and answers['text'].str.len().min() > 0\n"
        "assert set(answers['method'].dropna()) == {'greedy', 'cv', 'original'}"
    )
    shutil.copy(REVIEWS, installation.folder / "reviews.csv")
    token = installation.run("add_token", "admin").stdout.strip()
    environment = os.environ | {"ADVSTUDY_URL": address, "ADVSTUDY_TOKEN": token}
    output = run_python(example + checks, installation.folder, environment)
    assert f"Hand out: {address}/s/" in output and "similarity" in output


def _output(command, folder, environment):
    finished = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=300)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout.strip()
