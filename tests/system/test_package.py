"""The wheel, in a new environment outside the checkout. It borrows the installed dependencies, to spare a download."""

import re
import subprocess
import sys
import sysconfig
import venv
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
import requests

from tests.system.installation import Installation

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_file_of_the_packages_and_every_template(wheel):
    def files(folder):
        paths = (path for path in (ROOT / folder).rglob("*") if path.is_file() and "__pycache__" not in path.parts)
        return {path.relative_to(ROOT).as_posix() for path in paths}

    expected = files("advstudy") | files("annotation") | files("attacks")
    expected |= {f"advstudy/{name}" for name in files("templates")}
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name} == expected


def test_the_wheel_runs_the_demo_with_its_templates_static_files_and_model(wheel, tmp_path, monkeypatch):
    environment = tmp_path / "environment"
    venv.create(environment, symlinks=True)
    python = environment / "bin" / "python"
    subprocess.run([sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", wheel], check=True)
    # Python reads no .pth file in a folder that one names, so this does not bring the checkout along.
    next(environment.glob("lib/*/site-packages")).joinpath("borrowed.pth").write_text(sysconfig.get_path("purelib"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)

    with closing(Installation(tmp_path, command=[environment / "bin" / "advstudy"])) as installation:
        demo = installation.start("demo", "--port", 0, "--no-browser")
        link = demo.printed(r"Volunteers: (\S+)")
        address = demo.printed(r"Dashboard: (\S+)/admin/")
        for url in (link, f"{address}/admin/", f"{address}/api/v1/docs"):
            page = requests.get(url)
            assets = re.findall(r'"(/static/[^"]+)"', page.text)
            assert page.ok
            assert assets
            assert [asset for asset in assets if not requests.get(address + asset).ok] == []
        assert installation.query("SELECT count(*) FROM attacks_example WHERE outcome = 'successful'")[0][0] >= 90
        paths = installation.run("shell", "--no-imports", "--command", "import sys; print(sys.path)").stdout
        assert str(environment) in paths
        assert repr(str(ROOT)) not in paths
