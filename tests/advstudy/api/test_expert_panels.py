from annotation.models import Study
from annotation.services.corrections import correct, correctable_steps
from tests.annotation.factories import annotators_of, answer, make_runs


def test_a_correction_reaches_a_script_that_follows_the_cursor(api):
    runs = [run.pk for run in make_runs(30)]
    design = {"annotators": ["A", "B"], "per_volunteer": {"similarity": 1}, "texts_per_method": 2, "practice": False}
    pk = api.post("studies", 201, name="Panel", runs=runs, template="experts", overlap_percent=100, **design)["id"]
    api.post(f"studies/{pk}/launch", 202)
    assert [each["name"] for each in api.all(f"studies/{pk}/invitations")] == ["A", "B"]
    _, second = (answer(each, 7, choose=lambda step: 1) for each in annotators_of(Study.objects.get()))
    cursor = api.get("answers")["cursor"]

    step = correctable_steps(second).last()  # the newest row of all, whose id must not be used again
    for _ in range(2):
        correct(second, step, given=[["5"]])

    [row] = api.all("answers", cursor=cursor)
    assert (row["rater"], row["position"], row["value"]) == (second.pseudonym, step.position, 5)
    assert len(api.all("answers")) == 12
    [disagreement] = api.get(f"studies/{pk}/agreement")["disagreements"]
    assert (disagreement["item"], disagreement["gap"]) == (step.item_id, 1)
