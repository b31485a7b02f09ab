"""Against llama.cpp on loopback, with a real instruct model: 270 MB on first use."""

import subprocess

import pytest

from attacks.engine.attack import Attack
from attacks.engine.gives import Gives
from attacks.engine.language.hub import model_folder
from attacks.engine.recipes import Recipe
from attacks.engine.remote.endpoints import ChatEndpoint
from attacks.errors import InputError
from tests.attacks.engine.remote.gguf_file import write_gguf
from tests.system.servers import free_port, program

PRAISE, BLAME = "A wonderful film, which I loved.", "A terrible, boring film."


@pytest.fixture
def url(tmp_path):
    server, port = program("llama-server"), str(free_port())
    try:
        model = write_gguf(model_folder("HuggingFaceTB/SmolLM2-135M-Instruct"), tmp_path / "model.gguf")
    except InputError as error:
        pytest.skip(str(error))
    small = ["--threads", "1", "--ctx-size", "256", "--parallel", "1"]
    with subprocess.Popen([server, "--model", model, "--host", "127.0.0.1", "--port", port, *small]) as process:
        yield f"http://127.0.0.1:{port}/v1"  # the client's own retries wait for it to start
        process.kill()
    model.unlink()


def test_a_real_model_gives_scores_and_can_be_attacked(url):
    endpoint = ChatEndpoint(
        url=url,
        model="smol",
        prompt="Classify the sentiment as positive or negative.\nText: {text}\nSentiment:",
        classes=["negative", "positive"],
        parameters={"max_tokens": 2},
    )
    attack = Attack(endpoint, Recipe(query_budget=4))
    assert attack.victim.gives is Gives.SCORES
    praise, blame = attack.victim.predict([PRAISE, BLAME])[:, 1]
    assert 0.01 < blame < praise
    result = attack.run(BLAME, "negative")
    assert (result.class_before, result.queries, result.error) == ("negative", 4, "")
