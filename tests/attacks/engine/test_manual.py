"""The examples in docs/attacks.md run as they are printed."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

MANUAL = (Path(__file__).parents[3] / "docs" / "attacks.md").read_text(encoding="utf-8")
FIRST_ATTACK, PLUG_INS, USE_OF_PLUG_INS = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)


@pytest.mark.parametrize(
    ("example", "output"),
    [(FIRST_ATTACK, r"neg -> pos The cast .*\[\w+ -> \w+\].*"), (USE_OF_PLUG_INS, r"A \[superb -> s\w+\] film\.")],
    ids=["first attack", "plug-ins"],
)
def test_an_example_flips_its_text(tmp_path, example, output):
    (tmp_path / "my_rules.py").write_text(PLUG_INS)
    assert re.fullmatch(
        output, subprocess.check_output([sys.executable, "-c", example], cwd=tmp_path, text=True).strip()
    )
