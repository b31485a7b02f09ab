import pytest

from attacks.engine.candidates.wordnet import WordNetLexicon
from attacks.errors import InputError
from attacks.jobs import queue
from attacks.jobs.leases import Lease
from attacks.models import Example, Job, Outcome, Run, Status, Text
from attacks.services import chunks, deletion, sampling
from attacks.services.runs import cancel_run, rename_run, start_runs
from attacks.services.summaries import summarise, summary_of
from tests.refusals import refused_fields
from tests.samples import TROUBLE, reviews


@pytest.fixture
def attack(dataset, work_jobs):
    def run(method="best-first", **options):
        [started] = start_runs(**{"dataset": dataset, "methods": [method], "preset": "loose"} | options)
        work_jobs()
        return Run.objects.get(pk=started.pk)

    return run


def examples_of(run):
    return list(run.examples.order_by("position").values_list("position", "text", "outcome", "adversarial", "queries"))


def sampled(dataset, **options):
    """A run whose chunks are waiting."""
    [run] = start_runs(dataset=dataset, methods=["best-first"], preset="loose", **options)
    queue.work(run.jobs.get().pk)
    return run


def test_every_method_gets_the_same_sample_of_correctly_classified_texts(dataset, work_jobs):
    runs = start_runs(dataset=dataset, methods=["greedy", "global", "cv"], count=20, seed=3)
    work_jobs()
    assert len({tuple(run.examples.order_by("position").values_list("text", flat=True)) for run in runs}) == 1
    assert [summary.successful + summary.failed for summary in summarise(runs).values()] == [20, 20, 20]
    assert set(Run.objects.values_list("status", flat=True)) == {Status.DONE}


def test_a_run_records_what_made_it(attack):
    run = attack("hybrid", count=2, seed=5, parameters={"lambda": "5"})
    recipe = run.recipe
    assert (recipe["method"], recipe["lexicon"], recipe["seed"], recipe["parameters"]["lambda"]) == (
        "cv",
        "wordnet",
        5,
        5,
    )
    assert run.victim_fingerprint
    assert run.version
    assert run.lexicon_version == WordNetLexicon().version
    assert not attack(count=1, edits=["typos"]).lexicon_version


def test_a_new_name_that_is_too_long_is_refused_as_a_name_and_not_as_a_column(dataset):
    [run] = start_runs(dataset=dataset, methods=["greedy"])
    with pytest.raises(InputError, match="1 to 100 characters") as refusal:
        rename_run(run, "x" * 101)
    assert refusal.value.field == "name"


def test_a_run_does_not_go_on_with_other_synonyms(dataset, work_jobs):
    run = sampled(dataset, count=2)
    Run.objects.update(lexicon_version="older")
    work_jobs()
    run.refresh_from_db()
    assert (run.status, run.examples.count()) == (Status.FAILED, 0)
    assert "synonyms have changed" in run.error


def test_a_run_without_candidates_says_so(attack):
    run = attack(count=5, constraints=["naturalness=1"])
    summary = summary_of(run)
    assert (summary.failed, summary.few_candidates, summary.at_cap) == (5, 5, 0)
    assert "In 5 of 5, too few words had a candidate" in summary.advice


def test_chunking_changes_no_example(attack, monkeypatch):
    in_small_chunks = attack("ga", count=12)
    monkeypatch.setattr(sampling, "FEWEST_CHUNKS", 1)
    assert examples_of(attack("ga", count=12)) == examples_of(in_small_chunks)


def test_stopping_after_some_successes_keeps_the_same_examples_in_whatever_order_chunks_finish(attack, dataset):
    in_order = attack(stop_after=7)
    backwards = sampled(dataset, stop_after=7)
    for job in backwards.jobs.reverse():
        queue.work(job.pk)
    assert examples_of(backwards) == examples_of(in_order)
    assert summary_of(in_order).successful == 7
    assert examples_of(in_order)[-1][2] == Outcome.SUCCESSFUL


def test_a_chunk_that_died_half_way_is_completed_with_nothing_doubled(attack, dataset, work_jobs, monkeypatch):
    undisturbed = attack()
    run = sampled(dataset)
    make_example = chunks._example
    deaths = [MemoryError()]

    def die_once(run, place, result):
        if place.position == 3 and deaths:
            raise deaths.pop()
        return make_example(run, place, result)

    monkeypatch.setattr(chunks, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(chunks, "_example", die_once)
    work_jobs()
    assert not deaths
    assert examples_of(run) == examples_of(undisturbed)


def test_a_chunk_makes_way_for_a_job_that_someone_is_waiting_for(attack, dataset, work_jobs, monkeypatch):
    undisturbed = attack()
    run = sampled(dataset)
    monkeypatch.setattr(chunks, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(queue, "awaited", lambda: [1])
    queue.work(run.jobs.unfinished().first().pk)
    assert run.examples.count() == 1
    work_jobs()
    assert examples_of(run) == examples_of(undisturbed)


def test_a_text_that_the_victim_cannot_read_costs_one_example(attack, make_dataset, settings):
    settings.VICTIMS = {"touchy": "tests.samples:raising"}
    troubled = make_dataset([*reviews(6), (f"A good film about {TROUBLE}.", "pos")], name="troubled")
    run = attack("importance", dataset=troubled, victim="touchy")
    assert (run.status, run.examples.count()) == (Status.DONE, 7)
    assert "cannot read this" in run.examples.get(outcome=Outcome.ERROR).error


def test_a_gradient_method_on_a_black_box_fails_before_any_text(attack, settings):
    settings.VICTIMS = {"box": "tests.samples:black_box"}
    run = attack("global", victim="box")
    assert (run.status, run.examples.count()) == (Status.FAILED, 0)
    assert "needs gradients" in run.error


def test_cancelling_keeps_the_examples_so_far_and_stores_no_more(dataset, work_jobs):
    run = sampled(dataset)
    first, second, *_ = run.jobs.unfinished()
    queue.work(first.pk)
    in_hand = Lease.take(second.pk)
    cancel_run(run)
    work_jobs()
    assert not in_hand.held.exists()
    assert run.examples.count() == len(first.arguments["places"])
    assert Run.objects.get().status == Status.CANCELLED


@pytest.mark.parametrize(
    "options",
    [
        {"victim": "os:getcwd"},
        {"victim": "models/cnn.safetensors"},
        {"lexicon": "words.json"},
        {"constraints": ["os:getcwd"]},
    ],
)
def test_only_the_shell_may_name_a_file_or_a_module(dataset, options):
    with pytest.raises(InputError, match="not on offer"):
        start_runs(dataset=dataset, methods=["pwws"], **options)
    assert start_runs(dataset=dataset, methods=["pwws"], from_shell=True, **options)[0].job_group.local


def test_a_module_cannot_come_in_as_a_setting(dataset):
    with pytest.raises(InputError, match="not on offer"):
        start_runs(dataset=dataset, methods=["pwws"], constraints=["max-words=os:getcwd"])


@pytest.mark.parametrize(
    "options", [{"count": 0}, {"max_rate": 2}, {"parameters": {"F": 1}}, {"parameters": {"lambda": -1}}]
)
def test_a_bad_setting_starts_none_of_the_runs(dataset, options):
    assert refused_fields(start_runs, dataset=dataset, methods=["greedy", "cv"], **options) == list(options)
    assert not Run.objects.exists()
    assert not Job.objects.exists()


def test_deleting_a_data_set_leaves_nothing_of_it(attack, dataset, work_jobs):
    attack(count=3)
    deletion.delete_dataset(dataset)
    work_jobs()
    assert [rows.count() for rows in (Run.with_deleted, Example.objects, Text.objects)] == [0, 0, 0]


def test_a_large_run_is_gone_at_once_and_a_worker_clears_it(attack, dataset, work_jobs, monkeypatch):
    monkeypatch.setattr(deletion, "BATCH", 2)
    run = attack(count=3)
    deletion.delete_run(run)
    assert (Run.objects.count(), dataset.runs.count(), Example.objects.count()) == (0, 0, run.size)
    work_jobs()
    assert (Run.with_deleted.count(), Example.objects.count()) == (0, 0)


def test_a_worker_that_lacks_the_shells_victim_leaves_the_run_to_its_command(dataset, settings):
    settings.VICTIMS = {"mine": "imdb-cnn"}
    [run] = start_runs(dataset=dataset, methods=["greedy"], victim="mine", count=3, from_shell=True)
    settings.VICTIMS = {}
    for _ in range(2):
        queue.work(run.jobs.get().pk)
    assert list(run.jobs.values_list("status", "attempt")) == [(Status.WAITING, 0)]
    settings.VICTIMS = {"mine": "imdb-cnn"}
    queue.work_through(run.jobs)
    run.refresh_from_db()
    assert run.status == Status.DONE


def test_a_web_user_gets_only_the_methods_and_edits_that_the_owner_registered(dataset, settings, work_jobs):
    method, edits = (f"tests.attacks.engine.search.test_oracle:{name}" for name in ("at_random", "Shouts"))
    for chosen in ({"methods": [method]}, {"methods": ["greedy"], "edits": [f"typos,{edits}"]}):
        with pytest.raises(InputError, match="not on offer"):
            start_runs(dataset=dataset, **chosen)
    settings.METHODS, settings.EDITS = {"random": method}, {"shouts": edits}
    [run] = start_runs(dataset=dataset, methods=["random"], edits=["typos", "shouts"], count=10)
    assert not run.job_group.local
    work_jobs()
    run.refresh_from_db()
    assert (run.status, run.method, run.recipe["edits"]) == (Status.DONE, "random", ["typos", edits])
    assert summary_of(run).successful > 0
