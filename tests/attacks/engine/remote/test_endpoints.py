import subprocess
import sys

import pytest

from attacks.engine.remote.endpoints import ChatEndpoint, registered_endpoints
from attacks.engine.remote.pace import book_turn
from attacks.engine.victims import load_victim
from attacks.errors import InputError

PLAIN = '[ours]\nurl = "http://127.0.0.1:9/v1"\nmodel = "m"\n'


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (PLAIN + 'key = "sk-secret"', "takes no key"),
        (PLAIN + 'key_variable = "sk-secret"', "not the key itself"),
        (PLAIN.replace("//", "//me:sk-secret@"), "no password"),
        (PLAIN.replace("http://127.0.0.1:9/v1", ""), "must begin with http"),
        ('[ours]\nmodel = "m"', "needs a url"),
        (PLAIN + 'classes = ["a", "b"]\nprompt = "Which?"', "a prompt with {text}"),
        (PLAIN + 'classes = ["a", "A"]\nprompt = "{text}"', "different names"),
        (PLAIN + "concurrency = 0", "above 0"),
        (PLAIN + 'timeout = "9"', "timeout must be of the type"),
        ('url = "x"', "under a heading"),
        ("[ours", "Cannot read"),
    ],
)
def test_a_mistake_in_the_file_is_named_and_no_secret_is_repeated(tmp_path, monkeypatch, content, cause):
    (tmp_path / "endpoints.toml").write_text(content)
    monkeypatch.setenv("ADVSTUDY_ENDPOINTS", str(tmp_path / "endpoints.toml"))
    with pytest.raises(InputError, match=cause) as caught:
        registered_endpoints()
    assert "sk-secret" not in str(caught.value)


def test_processes_take_turns_at_the_stated_rate(tmp_path, monkeypatch):
    monkeypatch.setenv("ADVSTUDY_HOME", str(tmp_path))
    endpoint = ChatEndpoint(url="http://127.0.0.1:9/v1", model="m", requests_per_minute=0.1)
    imports = "from attacks.engine.remote.pace import *; from attacks.engine.remote.endpoints import *"
    first = book_turn(endpoint)
    subprocess.run([sys.executable, "-c", f"{imports}; book_turn({endpoint!r})"], check=True)
    assert book_turn(endpoint) - first == pytest.approx(1200)


def test_every_request_takes_a_turn_and_so_does_a_retry(stand_in, monkeypatch):
    turns = []
    monkeypatch.setattr("attacks.engine.remote.sender.book_turn", lambda endpoint: turns.append(endpoint) or 0)
    stand_in.faults.append(429)
    load_victim(stand_in.chat())
    assert len(turns) == len(stand_in.texts)
