"""Whatever dies, a run finishes by itself with the examples of an undisturbed one."""

import os
import signal
from contextlib import closing

import psutil
import pytest

from attacks.jobs.queue import MAX_ATTEMPTS
from tests.samples import TROUBLE
from tests.system import runs
from tests.system.installation import Installation, migrated, wait_until

LEASE_SECONDS = 3


def prepare(installation, victim="tests.system.runs:stalling", broker=None):
    installation.environment |= {"ADVSTUDY_VICTIMS": f"subject={victim}", "ADVSTUDY_LEASE_SECONDS": str(LEASE_SECONDS)}
    if broker:
        installation.environment["CELERY_BROKER_URL"] = broker.url
    return installation


def stalled_worker(installation):
    """Wait until a worker is in the middle of a chunk, and give its process id."""
    wait_until((installation.home / "stalled").exists)
    return int((installation.home / "stalled").read_text())


def release(installation):
    (installation.home / "stalled").unlink()


def finished_examples(installation):
    wait_until(lambda: installation.query("SELECT 1 FROM attacks_run WHERE finished_at IS NOT NULL"), 240)
    assert installation.query("SELECT status, error, size FROM attacks_run") == [("done", "", runs.TEXTS)]
    return installation.call(runs.examples)


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    with migrated(tmp_path_factory.mktemp("calm")) as installation:
        prepare(installation, "tests.samples:black_box").start("worker")
        installation.call(runs.start)
        examples = finished_examples(installation)
    assert len(examples) == runs.TEXTS
    assert {"successful", "failed"} <= {example["outcome"] for example in examples}
    return examples


@pytest.fixture
def on_sqlite(tmp_path):
    """For faults of the broker alone, which need not be tried on both databases."""
    with migrated(tmp_path) as installation:
        yield installation


def test_a_worker_is_killed_in_the_middle_of_a_chunk(installation, undisturbed):
    prepare(installation).serve()
    installation.call(runs.start)
    worker = stalled_worker(installation)
    assert installation.query("SELECT count(*) FROM attacks_example") == [(runs.SAVED_BEFORE_THE_STALL,)]
    os.kill(worker, signal.SIGKILL)
    assert finished_examples(installation) == undisturbed


def test_a_worker_that_was_given_up_for_dead_wakes_and_doubles_nothing(installation, undisturbed):
    sleeper = prepare(installation).start("worker")
    installation.call(runs.start)
    stalled_worker(installation)
    with installation.connect() as database:
        # While we hold the write lock the worker cannot, so it does not freeze with it.
        database.execute("BEGIN")
        database.execute("UPDATE attacks_job SET done = done")
        sleeper.popen.send_signal(signal.SIGSTOP)
        database.execute("COMMIT")
    installation.serve()
    assert finished_examples(installation) == undisturbed
    release(installation)
    sleeper.popen.send_signal(signal.SIGCONT)
    sleeper.popen.terminate()  # it finishes its job first
    sleeper.popen.wait(60)
    assert installation.call(runs.examples) == undisturbed
    assert "Traceback" not in sleeper.log.read_text()


def test_a_text_that_always_kills_its_worker_costs_only_its_own_example(installation, undisturbed):
    prepare(installation, "tests.samples:dying").serve()
    installation.call(runs.start)
    examples = finished_examples(installation)
    changed = [example for example, calm in zip(examples, undisturbed, strict=True) if example != calm]
    assert [(example["outcome"], TROUBLE in example["original"]) for example in changed] == [("error", True)]
    assert "worker died" in changed[0]["error"]
    retried = installation.query("SELECT DISTINCT kind FROM attacks_job WHERE attempt > 1 ORDER BY kind")
    assert retried == [("chunk",), ("sample",)]


def test_the_embedded_broker_is_wiped(on_sqlite, undisturbed):
    prepare(on_sqlite).start("worker")
    on_sqlite.call(runs.start)
    stalled_worker(on_sqlite)
    messages = list((on_sqlite.home / "queue").iterdir())
    assert messages
    for message in messages:
        message.unlink()
    release(on_sqlite)
    on_sqlite.start("sweeper")
    assert finished_examples(on_sqlite) == undisturbed


def test_redis_is_killed_and_comes_back_empty(on_sqlite, redis_server, undisturbed):
    worker = prepare(on_sqlite, broker=redis_server).start("worker")
    sweeper = on_sqlite.start("sweeper")
    on_sqlite.call(runs.start)
    stalled_worker(on_sqlite)
    assert redis_server.client.llen("celery")
    redis_server.crash()
    release(on_sqlite)
    sweeper.printed("(The broker is out of reach)")
    redis_server.start()
    assert finished_examples(on_sqlite) == undisturbed
    assert worker.popen.poll() is None


def test_every_message_is_delivered_twice_to_two_workers(installation, redis_server, undisturbed):
    prepare(installation, broker=redis_server).environment["ADVSTUDY_LEASE_SECONDS"] = "600"
    installation.start("worker")
    installation.call(runs.start)
    stalled_worker(installation)
    messages = redis_server.client.lrange("celery", 0, -1)
    assert messages
    doubled = [message for message in messages for _ in range(2)]
    redis_server.client.pipeline().delete("celery").rpush("celery", *doubled).execute()
    installation.start("worker")
    wait_until(lambda: redis_server.client.llen("celery") < len(doubled))
    release(installation)
    assert finished_examples(installation) == undisturbed
    assert installation.query("SELECT DISTINCT attempt FROM attacks_job") == [(1,)]


def test_runs_start_at_once_although_redis_has_stopped_answering(on_sqlite, redis_server):
    prepare(on_sqlite, "tests.samples:black_box", broker=redis_server)
    redis_server.popen.send_signal(signal.SIGSTOP)
    assert on_sqlite.call(runs.start, ["greedy", "global", "cv", "spread", "de", "ga", "pwws", "importance"]) < 15
    assert "The broker is not available" in on_sqlite.run("health").stderr
    redis_server.popen.send_signal(signal.SIGCONT)
    on_sqlite.start("sweeper")
    wait_until(lambda: redis_server.client.llen("celery"))


def test_postgresql_crashes_in_the_middle_of_a_chunk(tmp_path, postgres_server, undisturbed):
    with closing(prepare(Installation(tmp_path, postgres_server.url))) as installation:
        assert installation.run("migrate").returncode == 0
        worker, sweeper = installation.start("worker"), installation.start("sweeper")
        installation.call(runs.start)
        stalled_worker(installation)
        postgres_server.crash()
        release(installation)
        worker.printed("(Waiting for the database)")
        sweeper.printed("(The sweeper will try again)")
        postgres_server.start()
        assert finished_examples(installation) == undisturbed


def test_cancelling_a_run_frees_a_worker_that_hangs_on_a_text(on_sqlite):
    prepare(on_sqlite).serve()
    on_sqlite.call(runs.start)
    hanging = stalled_worker(on_sqlite)
    on_sqlite.call(runs.cancel)
    on_sqlite.call(runs.start)
    wait_until(lambda: on_sqlite.query("SELECT 1 FROM attacks_run WHERE status = 'done'"), 240)
    assert not psutil.pid_exists(hanging)


def test_a_worker_that_is_stopped_in_the_middle_of_a_chunk_hands_it_back(installation, undisturbed):
    worker = prepare(installation).start("worker")
    installation.call(runs.start)
    stalled_worker(installation)
    assert worker.interrupt() == 0
    assert installation.query("SELECT DISTINCT status, attempt FROM attacks_job WHERE status != 'done'") == [
        ("waiting", 0)
    ]
    installation.serve()
    assert finished_examples(installation) == undisturbed


def test_a_training_makes_way_for_an_upload_and_outlasts_any_number_of_ctrl_cs(installation):
    prepare(installation).call(runs.start_endless_training)
    training = "SELECT status, attempt FROM attacks_job WHERE kind = 'train'"
    for _ in range(MAX_ATTEMPTS):
        server = installation.start("serve", "--port", 0)
        server.printed("(Dashboard)")
        wait_until(lambda: installation.query(f"{training} AND done > 0") == [("running", 1)])
        assert server.interrupt() == 0
        assert installation.query(training) == [("waiting", 0)]

    installation.serve()
    wait_until(lambda: installation.query(f"{training} AND done > 0"))
    installation.call(runs.start_large_import)
    wait_until(lambda: installation.query("SELECT 1 FROM attacks_dataset WHERE name = 'large' AND ready"))
    assert installation.query(training) == [("running", 1)]
