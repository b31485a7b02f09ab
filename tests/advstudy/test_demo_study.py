import pytest

from advstudy.management import demo_study as demo
from annotation.models import Study
from annotation.services.studies import replace_link
from tests.annotation.factories import answer, arrive, make_runs


@pytest.fixture(autouse=True)
def small_demo(db, monkeypatch):
    runs = make_runs(40)
    monkeypatch.setattr(demo, "_attacked_reviews", lambda: runs)
    monkeypatch.setattr(demo, "FULL_DESIGN", {"per_volunteer": {"similarity": 3}, "texts_per_method": 3})


def test_a_start_deletes_no_answers_though_it_no_longer_knows_their_study():
    study = demo.demo_study()
    answers = answer(arrive(study)).answers.count()
    replace_link(study)

    demo.demo_study()

    assert study.answers.count() == answers > 0


def test_a_start_clears_what_an_interrupted_one_left(monkeypatch):
    def interrupt(study):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(demo, "delete_study", interrupt)
        demo.demo_study()

    demo.demo_study()

    assert [(study.simulated, study.launched) for study in Study.objects.all()] == [(True, True), (False, True)]
