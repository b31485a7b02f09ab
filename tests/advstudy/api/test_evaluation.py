from annotation.models import Kind
from attacks.models import TrainedVictim
from tests.advstudy.world import content_of
from tests.annotation.factories import answer, arrive, good_choice, make_runs, open_study


def test_runs_are_measured_evaluated_and_compared(api, work_jobs):
    first, second = (run.pk for run in make_runs(sources=6, success=1)[:2])
    job = api.post(f"runs/{first}/measure", 202, metrics=["edit-distance"])
    work_jobs()
    assert api.get(f"jobs/{job['id']}")["result"] == {"run": first}
    distances = [example["scores"]["edit-distance"] for example in api.all(f"runs/{first}/examples")]
    measured, other = api.get("runs/compare", runs=f"{first},{second}")["runs"]
    assert ([each["mean"] for each in measured["metrics"]], other["metrics"]) == ([sum(distances) / 6], [])

    evaluation = api.post(f"runs/{first}/evaluate", 201, victim="imdb-cnn")
    cells = api.post("runs/transfer", 202, runs=[first, second], victims=["imdb-cnn"])["cells"]
    assert (evaluation["source"], cells[0]["evaluation"], cells[1]["status"]) == (first, evaluation["id"], "waiting")
    work_jobs()
    summary = api.get(f"runs/{evaluation['id']}")["summary"]
    [cell] = api.get("runs/transfer", runs=first)["cells"]
    assert cell["success"]["of"] == summary["successful"] + summary["failed"] > 0
    assert api.get("runs/transfer.csv", runs=f"{first},{second}").count(b"\r\n") == 5
    typeset = api.get("runs/transfer.tex", runs=f"{first},{second}")
    assert (typeset.count(b"\\tabularnewline"), typeset.count(b"(made for ")) == (3, 2)

    rows = {(row["run"], row["measure"]): row for row in api.get("runs/compare.json", runs=f"{first},{second}")}
    assert rows[measured["name"], "edit-distance"]["value"] == sum(distances) / 6
    assert rows[other["name"], "Success rate"]["low"] == other["summary"]["success_low"]
    assert (other["name"], "edit-distance") not in rows


def test_only_what_is_on_offer_may_be_named(api):
    run = make_runs(sources=3, success=1)[0].pk
    assert "not on offer" in str(api.post(f"runs/{run}/measure", 400, metrics=["os:system"]))
    assert "not on offer" in str(api.post(f"runs/{run}/evaluate", 400, victim="os:system"))
    assert "no run with the id 999" in str(api.get("runs/compare", 400, runs=f"{run},999"))


def approving(step):
    if step.item and step.item.kind == Kind.DATA:
        return 5 if step.volunteer.study.questionnaire.pages[step.task].questions[0].key == "similarity" else 1
    return good_choice(step)


def test_a_victim_is_hardened_on_a_studys_validated_examples(api, researcher, work_jobs):
    runs = make_runs(sources=40)
    study = open_study(runs)
    order = {"dataset": runs[0].dataset_id, "name": "hard", "harden_from_study": study.pk, "attacked_texts": 2}
    assert "no validated examples" in str(api.post("victims", 400, **order))
    answer(arrive(study), choose=approving)
    job = api.post("victims", 202, **order)
    work_jobs()
    report = api.get("victims/hard/hardening")
    assert report["variants"] + report["variants_left_out"] == len(api.get(f"studies/{study.pk}/validated.json")) > 0
    page = researcher.get(f"/admin/jobs/{job['id']}/", follow=True).text
    assert f"{report['accuracy_after']['count']} of 8" in page
    assert "which it was not trained against" in page
    rows = api.get("victims/hard/hardening.json")
    assert [(row["hardened"], row["value"]) for row in rows[:2]] == [
        (False, report["accuracy_before"]["mean"]),
        (True, report["accuracy_after"]["mean"]),
    ]
    typeset = api.get("victims/hard/hardening.tex")
    assert f"{report['accuracy_after']['count']} of 8".encode() in typeset and len(rows) == 6
    assert (
        content_of(
            researcher.get(f"/admin/victims/{TrainedVictim.objects.get(name='hard').pk}/hardening/?download=tex")
        )
        == typeset
    )
