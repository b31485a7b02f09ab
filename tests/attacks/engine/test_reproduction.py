import json
from contextlib import nullcontext
from xml.etree import ElementTree

import pytest

from attacks.errors import InputError
from attacks.reproduction import runner
from attacks.reproduction.plan import EXPERIMENTS, Workload
from tests.attacks.engine.tiny_models import use_tiny_helpers
from tests.attacks.engine.toys import table_file, vector_file

TEXTS = [f"film {number} is {word}" for word in ("good", "bad") for number in range(100)]
LABELS = ["pos"] * 100 + ["neg"] * 100


def test_a_stopped_reproduction_resumes_and_reports_what_it_found(tmp_path, monkeypatch):
    use_tiny_helpers(monkeypatch, tmp_path / "language-model", TEXTS)
    vectors = vector_file(tmp_path, {"good": [1, 1], "bad": [1, -1]})
    neighbours = table_file(tmp_path, {"good": ["bad"], "bad": ["good"]})
    folder = tmp_path / "results"

    def reproduce(progress=lambda done, total: None, size=Workload(epochs=10, black_box=2, white_box=3)):  # noqa: B008
        files = {"vectors": tmp_path / vectors, "neighbours": tmp_path / neighbours, "folder": folder}
        return runner.reproduce(TEXTS, LABELS, size=size, progress_bar=lambda *_: nullcontext(progress), **files)

    def stop_at_the_third(done, total):
        if (done, total) == (3, len(EXPERIMENTS)):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        reproduce(stop_at_the_third)
    assert len(list(folder.glob("*.json"))) == 3
    # Were this experiment or the training done again, the change would not reach the report.
    (folder / f"{EXPERIMENTS[0].name}.json").write_text(json.dumps([None, None]))
    monkeypatch.delattr(runner, "train_cnn")

    report = reproduce().read_text(encoding="utf-8")
    assert len(list(folder.glob("*.json"))) == len(EXPERIMENTS)
    assert "| GA | 0.0 (0.0-65.8); paper 58.5 | 100.0 (34.2-100.0); paper 91.0 |" in report
    assert "white-box attacks on 3 reviews" in report
    assert len(ElementTree.parse(folder / "figure-2.svg").findall(".//{*}polygon")) == 4
    with pytest.raises(InputError, match="other data or another size"):
        reproduce(size=Workload(1, 1, 1))
