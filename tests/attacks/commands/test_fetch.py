import csv
import hashlib
import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from django.core.management import CommandError, call_command

from attacks.engine.resources import RESOURCES, Download, resource_path
from attacks.errors import InputError


class Handler(SimpleHTTPRequestHandler):
    def copyfile(self, source, output):
        output.write(source.read(self.server.breaks_after))


@pytest.fixture
def publisher(tmp_path, monkeypatch):
    """A server on loopback that stands in for every publisher. `.publish(name)` accepts the files in `.folder`."""
    monkeypatch.setenv("ADVSTUDY_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    folder = tmp_path / "published"
    folder.mkdir()
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:

        def publish(name):
            files = [folder / download.url.rpartition("/")[2] for download in RESOURCES[name].downloads]
            downloads = [
                Download(
                    f"http://127.0.0.1:{server.server_port}/{file.name}",
                    "sha256:" + hashlib.sha256(file.read_bytes()).hexdigest(),
                )
                for file in files
            ]
            monkeypatch.setitem(RESOURCES, name, RESOURCES[name]._replace(downloads=downloads))

        server.folder, server.publish, server.breaks_after = folder, publish, -1
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def table(publisher):
    path = publisher.folder / "counterfitted_neighbors.json"
    path.write_text('{"good": ["fine"]}')
    publisher.publish("counter-fitted")
    return path


def fetch(*names):
    output = io.StringIO()
    call_command("fetch", *names, "--json", stdout=output)
    return json.loads(output.getvalue())


def kept(tmp_path):
    return [path.name for path in (tmp_path / "home" / "resources").iterdir()]


def test_a_resource_is_downloaded_once_with_a_progress_bar(table, capsys):
    with pytest.raises(InputError, match="advstudy fetch counter-fitted"):
        resource_path("counter-fitted")
    assert fetch("counter-fitted") == {"counter-fitted": str(resource_path("counter-fitted"))}
    assert "100%" in capsys.readouterr().err
    table.unlink()
    fetch("counter-fitted")
    assert resource_path("counter-fitted").read_text() == '{"good": ["fine"]}'


def test_imdb_becomes_a_table_of_the_labelled_training_reviews(publisher):
    reviews = {
        "train/pos/10_9.txt": 'Très "bon",<br />oui\x85',
        "train/pos/9_8.txt": "Good.",
        "train/neg/0_1.txt": "Bad.",
        "train/unsup/0_0.txt": "Unlabelled.",
        "train/urls_pos.txt": "Addresses.",
        "test/pos/0_9.txt": "A test review.",
    }
    with tarfile.open(publisher.folder / "aclImdb_v1.tar.gz", "w:gz") as archive:
        for name, text in reviews.items():
            member = tarfile.TarInfo(f"aclImdb/{name}")
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    publisher.publish("imdb")
    fetch("imdb")
    with resource_path("imdb").open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file))
    assert rows == [["text", "label"], ["Bad.", "neg"], ["Good.", "pos"], ['Très "bon",<br />oui\x85', "pos"]]


def test_of_glove_only_the_100_dimensions_are_kept(publisher, table, tmp_path):
    with zipfile.ZipFile(publisher.folder / "glove.6B.zip", "w") as archive:
        archive.writestr("glove.6B.50d.txt", "the 0.5")
        archive.writestr("glove.6B.100d.txt", "the 1.0")
    publisher.publish("glove")
    assert list(fetch("glove", "counter-fitted")) == ["glove", "counter-fitted"]
    assert resource_path("glove").read_text() == "the 1.0"
    assert len(kept(tmp_path)) == 2


def test_fetched_nltk_data_is_found_by_python_without_django(publisher, shared_data):
    for package in (shared_data / "nltk_data").glob("*/*/"):
        shutil.make_archive(publisher.folder / package.name, "zip", package.parent, package.name)
    publisher.publish("nltk")
    fetch("nltk")
    script = """
import sys
from attacks.engine.constraints.entities import OnlyEntities
from attacks.engine.text.spans import SplitText
print(OnlyEntities().editable(SplitText("We flew to Boston."), range(4)), {"django", "torch"} & sys.modules.keys())
"""
    found = subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"NLTK_DATA": ""}, text=True)
    assert found == "[3] set()\n"


def test_a_changed_file_is_refused_and_nothing_is_kept(table, tmp_path):
    table.write_text('{"good": ["evil"]}')
    with pytest.raises(CommandError, match="wrong checksum"):
        fetch("counter-fitted")
    assert kept(tmp_path) == []


def test_a_broken_download_leaves_nothing_and_can_be_tried_again(publisher, table, tmp_path):
    publisher.breaks_after = 5
    with pytest.raises(CommandError, match="connection failed"):
        fetch("counter-fitted")
    assert kept(tmp_path) == []
    publisher.breaks_after = -1
    fetch("counter-fitted")
    assert resource_path("counter-fitted").read_bytes() == table.read_bytes()


def test_a_file_that_has_gone_is_reported_with_the_servers_answer(table):
    table.unlink()
    with pytest.raises(CommandError, match="answered 404"):
        fetch("counter-fitted")


def test_an_unknown_name_is_refused_with_the_choices_before_anything_is_downloaded(table, tmp_path):
    with pytest.raises(CommandError, match="glove"):
        fetch("counter-fitted", "gloves")
    assert not (tmp_path / "home").exists()


def test_the_checksum_of_the_neighbour_table_is_that_of_the_published_file(shared_data):
    digits = hashlib.sha256((shared_data / "counter-fitted" / "neighbours.json").read_bytes()).hexdigest()
    assert RESOURCES["counter-fitted"].downloads[0].checksum == f"sha256:{digits}"
