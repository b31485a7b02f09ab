import csv
import html
import io
import re
from xml.etree import ElementTree

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from advstudy.templatetags.dashboard import with_edits
from annotation.models import Method, PanelId, State, Study
from annotation.questions.ready_made import READY_MADE, STANDARD
from annotation.reports.agreement import expert_report
from annotation.reports.items import item_tallies
from attacks.engine.text.edits import find_edits
from tests.annotation.answered import answered_study

pytestmark = pytest.mark.django_db


def url(name, *args):
    return reverse(f"dashboard:{name}", args=args)


def body(response):
    assert response.status_code == 200
    return response.getvalue().decode("utf-8-sig")


def pages_of(study):
    pages = [url(name, study.pk) for name in ("results", "results_examples", "results_patterns", "results_paper")]
    pages.append(url("study_item", study.items.first().pk))
    return pages + [url("volunteer_record", volunteer.pk) for volunteer in study.volunteers.all()[:1]]


def files_of(study):
    files = [url("results_table", study.pk, extension) for extension in ("tex", "md", "csv")]
    return [
        url("results_paragraph", study.pk),
        *files,
        url("results_answers", study.pk),
        *(url(f"results_{n}", study.pk, "csv") for n in ("items", "validated", "weights")),
    ]


def charts_on(client, page):
    return [page + html.unescape(link) for link in re.findall(r'href="(\?[^"]*svg=[^"]+)"', body(client.get(page)))]


@pytest.mark.parametrize("answers", [0, 1, 40])
@pytest.mark.parametrize("tasks", [tuple(STANDARD), ("label",)])
def test_thin_data_never_shows_nan_or_none(reader, answers, tasks):
    study = answered_study(answers, tasks=tasks, state=State.OPEN)
    for address in pages_of(study) + files_of(study):
        assert not re.search(r"\b(nan|inf|None)\b(?! yet|</dd>)", body(reader.get(address))), address
    assert "not enough data" in body(reader.get(url("results", study.pk))).lower() or answers == 40


def test_a_verdict_and_p_values_wait_for_the_study_to_close(reader):
    study = answered_study(3000, state=State.OPEN)
    page = body(reader.get(url("results", study.pk)))
    assert "Provisional" in page
    assert not re.search(r"more similar than|p\s(=|&lt;)\s0", page)
    Study.objects.update(state=State.CLOSED)
    page = body(reader.get(url("results", study.pk)))
    assert "greedy was rated more similar than cv" in page
    assert re.search(r"p\s&lt;\s0.001", page)
    assert "8 who were excluded" in page and "With and without excluded volunteers" in page


def test_a_draft_has_no_results_and_a_deleted_study_has_no_pages(reader):
    draft = Study.objects.create(name="Draft")
    assert "no results until" in body(reader.get(url("results", draft.pk)))
    assert reader.get(url("results_archive", draft.pk)).status_code == 404
    study = answered_study(40, state=State.DELETED)
    assert {reader.get(address).status_code for address in pages_of(study) + files_of(study)} == {404}


def test_every_page_chart_and_file_of_a_simulated_study_says_so(reader):
    real = answered_study()
    effects = {task: dict.fromkeys(["greedy", "global", "cv", "original"], 1) for task in STANDARD}
    study = answered_study(simulation={"effects": effects})
    charts = charts_on(reader, url("results", study.pk)) + charts_on(reader, url("results_patterns", study.pk))
    assert len(charts) == 7 + 12
    for address in [*pages_of(study), *charts[:8], *files_of(study)[:3]]:
        assert "Simulated" in body(reader.get(address)), address
    for address in files_of(study)[3:]:
        response = reader.get(address)
        assert "simulated" in response["Content-Disposition"]
        assert {row["simulated"] for row in csv.DictReader(io.StringIO(body(response)))} == {"TRUE"}
    assert not [address for address in pages_of(real) if "Simulated" in body(reader.get(address))]


def test_names_and_texts_stay_text_in_pages_and_charts(reader):
    study = answered_study(methods=("<script>&\x08", "b"), name='<script>"')
    study.items.update(original="The film was a fine <script>")
    for address in pages_of(study):
        page = body(reader.get(address))
        assert "<script>" not in page
        assert " style=" not in page
    chart = ElementTree.fromstring(body(reader.get(url("results", study.pk), {"svg": "similarity"})))
    assert "<script>&" in chart.itertext()
    assert r"$<$script$>$\&" in body(reader.get(url("results_table", study.pk, "tex")))
    assert r"\<script>\&" in body(reader.get(url("results_table", study.pk, "md")))


def test_panel_ids_are_in_the_payment_list_alone_and_that_is_for_researchers(reader, researcher, client):
    study = answered_study(entry="panel")
    PanelId.objects.create(study=study, volunteer=study.volunteers.first(), value="PANEL123")
    assert not [address for address in pages_of(study) + files_of(study) if "PANEL123" in body(researcher.get(address))]
    [row] = csv.DictReader(io.StringIO(body(researcher.get(url("results_payments", study.pk)))))
    assert (row["panel_id"], row["outcome"]) == ("PANEL123", "completed")
    assert reader.get(url("results_payments", study.pk)).status_code == 403
    assert {client.get(address).status_code for address in pages_of(study) + files_of(study)} == {302}


def test_more_answers_and_methods_take_no_more_queries(reader):
    def queries(study):
        counts = []
        for address in pages_of(study):
            with CaptureQueriesContext(connection) as captured:
                body(reader.get(address))
            counts.append(len(captured))
        return counts

    assert queries(answered_study(720, methods="ab")) == queries(answered_study(2000, methods="abcde"))


def test_the_most_detected_examples_come_first_with_their_edits(reader):
    study = answered_study()
    response = reader.get(url("results_examples", study.pk), {"order": "detected", "method": "cv"})
    items = [entry["item"] for entry in response.context["entries"]]
    assert {item.method.name for item in items} == {"cv"}
    tallies = item_tallies(study, [item.pk for item in items])
    means = [tallies[item.pk].count_and_mean("lineup")[1] for item in items]
    assert means == sorted(means, reverse=True)
    assert "<del>fine</del><ins>decent</ins>" in body(response)


def test_patterns_show_ratings_that_fall_with_the_share_of_words_changed(reader):
    study = answered_study()
    study.items.update(edit_rate=0.01)
    study.items.filter(method__name="cv").update(edit_rate=0.09)
    study.answers.filter(question=READY_MADE["similarity"].code).update(value=5)
    study.answers.filter(question=READY_MADE["similarity"].code, method__name="cv").update(value=2)
    _, charts = reader.get(url("results_patterns", study.pk)).context["sections"][0]
    assert [(label, mean[:4]) for label, mean, _ in charts[0].table.rows] == [("1.0%", "5.00"), ("9.0%", "2.00")]


def test_the_answer_download_filters_and_refuses_a_bad_date(reader):
    address = url("results_answers", answered_study().pk)
    chosen = {"task": "pair", "method": "cv", "until": "2026-03-02T09:05", "texts": "on"}
    rows = list(csv.DictReader(io.StringIO(body(reader.get(address, chosen)))))
    assert {(row["task"], row["method"], "decent" in row["text"]) for row in rows} == {("pair", "cv", True)}
    assert max(row["answered_at"] for row in rows) < "2026-03-02T09:05"
    assert "Enter a valid date" in body(reader.get(address, {"since": "yesterday"}))


def test_a_length_limit_is_named_wherever_a_figure_goes(reader):
    study = answered_study(max_words=90)
    study.methods.update(long_attempted=50)
    tables = [url("results_table", study.pk, extension) for extension in ("md", "tex", "csv")]
    charts = [url("results", study.pk) + f"?svg={name}" for name in ("validated", "similarity", "lineup")]
    for address in (*tables, *charts, url("results_patterns", study.pk)):
        assert "texts of up to 90 words" in body(reader.get(address)).lower(), address
    assert "leaves out 50 of 150 attacked texts" in body(reader.get(url("results", study.pk)))
    assert "Success rate, texts of up to 90 words" in body(reader.get(url("results_paper", study.pk)))


def test_a_validated_rate_from_shared_sources_alone_says_so_wherever_it_is_put_in_words(reader):
    study = answered_study()
    places = [url("results", study.pk), url("results_paper", study.pk), url("results_table", study.pk, "md")]
    assert not [address for address in places if "only part of the successes" in body(reader.get(address))]
    study.answers.filter(shared=False).delete()
    assert all("only part of the successes (greedy 50%" in body(reader.get(address)) for address in places)


def test_a_researcher_excludes_and_reinstates_from_the_record(researcher, reader):
    volunteer = answered_study(72).volunteers.first()
    record = url("volunteer_record", volunteer.pk)
    assert "Reason to exclude" in body(researcher.get(record))
    assert "Reason to exclude" not in body(reader.get(record))
    researcher.post(url("volunteer_exclude", volunteer.pk), {"excluded": "1", "reason": "Took part twice"})
    page = body(researcher.get(record))
    assert "Excluded: Took part twice" in page
    assert "Reason to reinstate" in page


def test_a_filtered_chart_names_its_filter_on_the_page_and_in_its_file(reader):
    page = url("results_patterns", answered_study(200).pk)
    assert "only" not in "".join(re.findall("<figcaption>.*", body(reader.get(page))))

    filtered = body(reader.get(page, {"method": "global"}))
    file = reader.get(page, {"method": "global", "svg": "similarity-by-cv"})

    captions = re.findall("<figcaption>(.*)</figcaption>", filtered)
    assert captions and all(caption.endswith("(global only)") for caption in captions)
    assert "global only</text>" in body(file) and "global" in file["Content-Disposition"]


def test_times_name_their_zone(reader, settings):
    settings.TIME_ZONE = "Europe/Paris"
    study = answered_study(40)
    pages = [*pages_of(study), url("study_volunteers", study.pk)]

    times = re.findall(r"\b\d\d:\d\d(?::\d\d)?(.{4})", "".join(body(reader.get(page)) for page in pages))

    assert set(times) == {" CET"}
    assert "From (Europe/Paris)" in body(reader.get(url("results_paper", study.pk)))


def test_an_example_lights_no_word_that_only_moved():
    original, variant = "I admired the camera work in it.", "The camera work in it impressed me."
    marked = with_edits(original, find_edits(original, variant))
    assert re.findall(r"\w+", " ".join(re.findall(r"<(?:del|ins)>(.*?)</", marked))) == [
        "I",
        "admired",
        "impressed",
        "me",
    ]
    assert re.sub(r"<s>.*?</s>|<del>.*?</del>|</?ins>", "", marked) == variant
    assert re.sub("</?(del|s)>", "", marked).startswith("I admired the camera work in it")


def test_an_example_repeats_no_more_of_a_sentence_than_moved():
    original, variant = "The plot is fine, and so is the end.", "Honestly, the plot is fine, and so is the finish."
    marked = with_edits(original, find_edits(original, variant))
    assert marked.count("plot is fine") == 1
    assert "<del>end</del><ins>finish</ins>" in marked


def test_a_disagreement_shows_its_whole_text_with_the_edits(reader):
    study = answered_study(60, tasks=["similarity"], sentences=5, annotators=["Ana", "Bo"])

    page = body(reader.get(url("results_agreement", study.pk)))

    found = expert_report(study)["disagreements"]
    assert found and all(f"Review {each['source']}." in page for each in found)
    assert page.count("<del>fine</del><ins>decent</ins>") == sum(each["method"] != "original" for each in found)


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (lambda ratings, labels: labels.filter(method=None).update(value=0), "no original was labelled rightly"),
        (lambda ratings, labels: labels.filter(method=None).delete(), "no original has been labelled"),
        (lambda ratings, labels: labels.filter(method__name="cv").delete(), "for cv: no variant has been labelled"),
        (lambda ratings, labels: ratings.filter(method__name="cv").delete(), "for cv: no variant has a rating"),
        (lambda *_: Method.objects.filter(name="cv").update(attempted=None), "for cv: no failed attacks"),
    ],
)
def test_a_missing_validated_rate_names_its_cause(reader, change, why):
    study = answered_study()
    places = [url("results", study.pk), url("results_paper", study.pk)]
    places += [url("results_table", study.pk, extension) for extension in ("md", "tex")]
    assert not [address for address in places if "no validated rate" in body(reader.get(address))]

    change(*(study.answers.filter(question=READY_MADE[key].code) for key in ("similarity", "label")))

    assert [address for address in places if why in body(reader.get(address))] == places
