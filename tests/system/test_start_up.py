import re

import pytest

from tests.samples import REVIEWS

HEAVY = {"torch", "transformers", "nltk"}


def imported_by(installation, *arguments):
    installation.environment["PYTHONPROFILEIMPORTTIME"] = "1"
    finished = installation.run(*arguments)
    assert finished.returncode == 0, finished.stderr[-2000:]
    return set(re.findall(r"\| +(\w+)$", finished.stderr, re.MULTILINE))


@pytest.mark.parametrize("arguments", [["--help"], ["check"]], ids=["every command's module", "every page's module"])
def test_loading_imports_no_model_library(installation, arguments):
    imported = imported_by(installation, *arguments)
    assert "django" in imported
    assert not imported & HEAVY


def test_even_an_attack_on_the_bundled_cnn_needs_none(installation):
    imported = imported_by(installation, "import_texts", REVIEWS, "--name=reviews")
    imported |= imported_by(installation, "attack", "reviews", "--method=cv", "--count=2")
    assert "numpy" in imported
    assert not imported & HEAVY
