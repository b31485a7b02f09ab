import csv
import io

import pytest

import advstudy
from annotation.analysis.files import analyse_file
from annotation.models import Study
from tests.annotation.factories import fill, open_study


def test_a_wave_is_drafted_launched_and_pooled(api):
    pilot = fill(open_study(texts_per_method=4, per_volunteer={"similarity": 3}, answers_per_item=1))
    api.post(f"studies/{pilot.pk}/next_wave", 400, consent="Other words")
    wave = api.post(f"studies/{pilot.pk}/next_wave", 201, new_texts=True)
    assert api.post(f"studies/{pilot.pk}/next_wave", 201, name="More") == wave | {"name": "More"}
    assert (wave["series"], wave["wave"], wave["follow_up"]) == (pilot.pk, 2, 0)
    api.post(f"studies/{wave['id']}/launch", 202)
    fill(Study.objects.get(pk=wave["id"]))

    series = api.get(f"studies/{pilot.pk}/waves")
    rows = list(csv.DictReader(api.get(f"studies/{pilot.pk}/waves/answers.csv").decode("utf-8-sig").splitlines()))

    counts = series["pooled"]["counts"]
    assert counts["answers"] == sum(each["results"]["counts"]["answers"] for each in series["waves"]) == 24
    assert len({row["source"] for row in rows if row["kind"] == "data"}) == counts["sources"]
    assert b"pool waves 1 and 2" in api.get(f"studies/{pilot.pk}/waves/table.md")
    assert "The study ran in 2 waves" in api.get(f"studies/{pilot.pk}/waves/paragraph")["text"]
    assert analyse_file(io.BytesIO(api.get(f"studies/{pilot.pk}/waves/archive.zip")))[0]["counts"] == counts
    assert {row["wave"] for row in rows} == {"1", "2"}
    again, pooled = (each["tasks"]["similarity"] for each in (advstudy.analyze(rows).report, series["pooled"]))
    for method, figures in pooled["methods"].items():
        assert again["methods"][method]["mean"] == pytest.approx(figures["mean"])
