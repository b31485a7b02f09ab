import re
from contextlib import suppress
from datetime import timedelta
from random import Random

import pytest
from django.utils import timezone

from annotation.models import Answer, Kind, Page
from annotation.models.items import CHECKS
from annotation.reports.paragraph import methods_paragraph, pooled_paragraph
from annotation.reports.studies import study_report
from annotation.services import pool, progress, studies
from annotation.services.erasure import withdraw
from annotation.services.exclusions import exclude, reinstate
from annotation.services.joining import NoRoom
from annotation.services.launching import launch
from annotation.services.lookups import current_step, find_volunteer
from annotation.services.waves import draft_wave
from attacks.errors import InputError
from tests.annotation.factories import (
    METHODS,
    annotators_of,
    answer,
    arrive,
    fill,
    good_choice,
    make_dataset,
    make_run,
    make_runs,
    open_panel,
    open_study,
    review,
    variant_of,
)
from tests.annotation.reports.claims import check_paragraph

pytestmark = pytest.mark.django_db

RECIPE = {"method": "greedy", "preset": "standard", "lexicon": "wordnet", "query_budget": None, "max_rate": 0.1}
TINY = {"per_volunteer": {"similarity": 3}, "texts_per_method": 4, "answers_per_item": 1, "practice": False}


def checked(study):
    study.refresh_from_db()
    report = study_report(study)
    text = methods_paragraph(study, report)
    check_paragraph(text, study, report)
    return text


def tiny(runs=None, **settings):
    return open_study(runs or make_runs(24), **TINY | settings)


def failing(step):
    if step.item and step.item.kind in CHECKS:
        return 1 + (1 in step.item.accepted)
    return good_choice(step)


def test_a_text_that_got_more_answers_than_planned_is_counted():
    study = tiny(make_runs(24, METHODS[:1]), instructed_checks=0)
    first = answer(arrive(study))
    exclude(first, reason="A test", by="ada")
    fill(study)
    reinstate(first, reason="A test", by="ada")
    assert "2 texts had 1 answer and 2 texts had 2 answers" in checked(study)


def test_the_answers_of_excluded_leavers_are_not_said_to_count():
    study = tiny()
    for _ in range(2):
        exclude(answer(arrive(study), steps=3), reason="A test", by="ada")
    pool.lapse(study.volunteers.all())
    assert "2 left early (no answer of theirs counts)" in checked(study)


def test_someone_reinstated_after_a_failed_check_is_said_to_count():
    study = tiny()
    reinstate(answer(arrive(study), choose=failing), reason="A slip", by="ada")
    assert "It excluded 1 rater. The researchers reinstated 1 of them (their answers count)." in checked(study)


def test_short_texts_pass_the_cap_on_changed_words_and_it_says_so():
    bodies = [f"Review n{number} Still good" for number in range(12)]
    run = make_run(make_dataset(bodies), "greedy", [variant_of(body, 0) for body in bodies], recipe=RECIPE)
    text = checked(fill(tiny([run])))
    assert "10% of a text’s words (or one word, if that is more)" in text
    assert "had 25.0% of their words changed" in text


def test_a_closed_studys_account_does_not_change():
    study = tiny()
    midway = answer(arrive(study), steps=3)
    studies.close(study)
    account = checked(study)
    assert "1 had to stop when the study closed (their answers count)" in account

    study.volunteers.update(seen_at=timezone.now() - timedelta(days=1))
    progress.sweep()
    assert current_step(find_volunteer(midway.token)) is None
    launch(draft_wave(study), wait=True)

    assert checked(study) == account


def test_the_formula_gives_the_tables_figure_when_only_some_rated_variants_have_labels():
    study = fill(tiny(make_runs(30, METHODS[:1]), per_volunteer={"label": 4, "similarity": 6}, texts_per_method=18))
    random = Random(0)
    for each in study.answers.filter(kind=Kind.DATA):
        each.value = random.choice([2, 4, 5] if each.question == 1 else [0, 1, 1])
        each.save()
    variants = study.answers.filter(kind=Kind.DATA).exclude(method=None)
    assert 0 < variants.exclude(question=1).count() < variants.filter(question=1).count()
    assert "times a label factor" in checked(study)


def test_nothing_is_described_that_was_not_computed():
    study = fill(tiny(make_runs(24, METHODS[:1], success=1, successes_only=True)))
    studies.close(study)
    text = checked(study)
    assert "validity is the share" in text
    assert not any(words in text for words in ("Holm", "validated", "compared"))


def test_names_that_an_import_made_up_are_left_out():
    study = tiny(make_runs(24, METHODS[:1]))
    study.methods.update(victim="unnamed victim of log", dataset="originals of log")
    assert "We evaluated adversarial examples made by greedy. " in methods_paragraph(study, study_report(study))


def test_pooled_waves_are_described_together_and_then_each_as_in_its_own_paragraph():
    runs = make_runs(40)
    pilot = fill(tiny(runs[:2]))
    assert pooled_paragraph(pilot) == checked(pilot)
    launch(wave := draft_wave(pilot, runs=runs, new_texts=True), wait=True)
    answer(arrive(wave), choose=failing)
    studies.close(fill(wave))

    common, *each, analysis = pooled_paragraph(pilot).split("\n\n")[:4]

    counted = Answer.objects.filter(kind=Kind.DATA, volunteer__excluded=False)
    raters, sources = (counted.values(column).distinct().count() for column in ("volunteer", "item__digest"))
    assert f"covers {counted.count()} answers on {sources} source texts from {raters} volunteers." in common
    assert "made by greedy, global and cv" in common and "(up to 3 pairs each)" in common and "Holm" in analysis
    for study, account in zip((pilot, wave), each, strict=True):
        own = checked(study)
        size, *sentences = account.split(". ")
        assert re.fullmatch(rf"Wave {study.wave} gave (.+consent).*", size)[1] in own
        assert all(sentence in own for sentence in sentences)
    assert "only texts that no earlier wave had shown" in each[1] and "It excluded 1 rater" in each[1]


def random_runs(random):
    bodies = [review(number, random.choice([8, 16, 40])) for number in range(36)]
    dataset, runs = make_dataset(bodies), []
    for number, method in enumerate(METHODS[: random.randint(1, 3)]):
        rate = random.choice([0.2, 0.7, 0.9, 1]) if number else 0.9
        recipe = random.choice([{}, RECIPE, RECIPE | {"query_budget": 500, "max_rate": 0.2}])
        facts = {
            "recipe": recipe,
            "victim": random.choice(["cnn", "cnn", "bert"]),
            "successes_only": rate == 1 and not recipe,
        }
        variants = [variant_of(body, number) if random.random() < rate else None for body in bodies]
        runs.append(make_run(dataset, method, variants, **facts))
    return runs


def random_study(random):
    runs, kind = random_runs(random), random.choice(["usual", "usual", "usual", "paper", "experts"])
    blind = random.choice([{}, {"lineup": 2}, {"label": 3}, {"label": 2, "pair": 1}])
    if kind == "experts":
        return open_panel(runs, per_volunteer={"label": 4, "similarity": 1}, overlap_percent=random.choice([50, 100]))
    if kind == "paper":
        return open_study(
            runs, "paper", per_volunteer=blind | {"similarity": 2}, texts_per_method=2, answers_per_item=3
        )
    return tiny(
        runs,
        per_volunteer=blind | {"similarity": 3} if random.random() < 0.8 else {"lineup": 3},
        own_questions=[{"key": "naturalness", "page": "lineup"}] * ("lineup" in blind),
        answers_per_item=random.randint(1, 2),
        max_words=random.choice([None, 20]),
        highlight=random.random() < 0.5,
        instructed_checks=random.randint(0, 2),
        identical_pairs=random.randint(0, 1),
        failures_allowed=random.choice([0, 0, 1]),
    )


def live_through(study, random):
    """People finish, leave or fail checks, and meanwhile are excluded, reinstated or withdraw."""

    def careful(step):
        if step.page == Page.QUESTION and step.item.kind == Kind.DATA:
            options = len(study.questionnaire.pages[step.task].questions[0].options)
            return random.choice([1, options, options])
        return good_choice(step)

    invited = iter(annotators_of(study) if study.annotators else [])
    for _ in range(len(study.annotators) or random.randint(0, 6)):
        try:
            volunteer = next(invited, None) or arrive(study)
        except NoRoom:
            break
        answer(volunteer, random.choice([1, 4, 99, 99]), random.choice([careful, careful, failing]))
        if random.random() < 0.5 and not study.annotators:
            pool.lapse(study.volunteers.filter(progress="active"))
        someone, chance = random.choice(study.volunteers.exclude(progress="withdrawn")), random.random()
        if chance < 0.1 and not study.annotators:
            withdraw(someone)
        elif chance < (0.7 if someone.excluded else 0.35):
            (reinstate if someone.excluded else exclude)(someone, reason="A test", by="ada")
    if random.random() < 0.6:
        studies.close(study)


@pytest.mark.parametrize("seed", range(10))
def test_every_number_and_claim_is_true_of_a_random_design_and_history(seed):
    random, study = Random(seed), None
    while study is None:
        with suppress(InputError):  # a design that its runs cannot fill
            study = random_study(random)
    live_through(study, random)
    checked(study)
    if random.random() < 0.3 and not study.annotators:
        wave = draft_wave(study, new_texts=not study.every_variant and not study.max_words, texts_per_method=3)
        try:
            launch(wave, wait=True)
        except InputError as error:
            assert re.search("used every text|No source that|from different sources", str(error))
        else:
            live_through(wave, random)
            assert "This was wave 2" in checked(wave)
            checked(study)
