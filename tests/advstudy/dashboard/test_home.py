from django.urls import reverse

from attacks.services.runs import start_runs
from tests.samples import reviews


def test_the_front_page_follows_the_work_and_points_at_the_next_step(researcher, make_dataset, work_jobs):
    def state():
        context = researcher.get(reverse("dashboard:home")).context
        return context["next_step"].action, context["live"]

    assert state() == ("Upload texts", False)
    dataset = make_dataset(reviews(5))
    assert state() == ("Start attacks", False)
    start_runs(dataset=dataset, methods=["greedy"])
    assert state() == ("Start attacks", True)
    work_jobs()
    assert state() == ("Make a study", False)
