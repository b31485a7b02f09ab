import shutil
import subprocess
from pathlib import Path

CLONE = Path(__file__).parents[2]
FAILING_PIP = """#!/usr/bin/env bash
[[ " $* " == *" --quiet "* ]] || echo "Collecting something"
[[ " $* " != *" --editable "* ]] || { echo "ERROR: no space" >&2; exit 1; }
"""


def test_setup_says_that_it_is_installing_and_then_only_errors(tmp_path):
    for name in ("scripts/setup", "pyproject.toml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(CLONE / name, tmp_path / name)
    (pip := tmp_path / ".venv/bin/pip").parent.mkdir(parents=True)
    pip.write_text(FAILING_PIP)
    pip.chmod(0o755)

    done = subprocess.run([tmp_path / "scripts/setup"], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    assert done.returncode == 1
    assert [line.split()[0] for line in done.stdout.splitlines()] == ["Installing", "ERROR:"]
