"""The examples in docs/attacks.md run as they are printed."""

import re

import pytest

from tests.manual import DOCS, programs, run_python

FIRST_ATTACK, PLUG_INS, USE_OF_PLUG_INS, OWN_ATTACK, USE_OF_OWN_ATTACK = programs(DOCS / "attacks.md", "python")


@pytest.mark.parametrize(
    ("example", "output"),
    [
        (FIRST_ATTACK, r"neg -> pos The cast .*\[\w+ -> \w+\].*"),
        (USE_OF_PLUG_INS, r"A \[superb -> s\w+\] film\."),
        (USE_OF_OWN_ATTACK, r"A \[superb -> first-rate\] film\."),
    ],
    ids=["first attack", "plug-ins", "own attack"],
)
def test_an_example_flips_its_text(tmp_path, example, output):
    (tmp_path / "my_rules.py").write_text(PLUG_INS)
    (tmp_path / "my_attack.py").write_text(OWN_ATTACK)
    assert re.fullmatch(output, run_python(example, tmp_path))
