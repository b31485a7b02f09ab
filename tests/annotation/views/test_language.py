import gettext
import re
import shutil
import subprocess

import pytest
from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import OperationalError
from django.utils.translation import get_language

from annotation.models import Kind
from annotation.models.wording import StudyLanguage
from annotation.services.studies import copy_study, update_study
from attacks.errors import WrongState
from tests.annotation.catalogues import LOCALE, ROOT, marked_strings
from tests.annotation.factories import make_draft, open_study

TRANSLATED = [code for code in StudyLanguage.values if code != "en"]
PRACTICE = {"question": "similarity", "original": "Ein Hund.", "variant": "Ein Köter.", "accepted": [3, 4]}
PRACTICE |= {"explanation": "Fast dasselbe."}


def compiled(language):
    return LOCALE / language / "LC_MESSAGES" / "django.mo"


def catalogue(path):
    with path.open("rb") as file:
        return gettext.GNUTranslations(file)._catalog


def test_every_string_has_a_translation_with_its_placeholders():
    def placeholders(text):
        return sorted(re.findall(r"%\(\w+\)s|\{\w+\}|\n\n", text))

    strings = marked_strings()
    assert {("Next",), ("The same",), ("Study",)} < set(strings)
    assert [code for code, _name in settings.LANGUAGES] == StudyLanguage.values
    for language in TRANSLATED:
        found = catalogue(compiled(language))
        translations = {forms[-1]: found.get((forms[0], 1) if forms[1:] else forms[0]) for forms in strings}
        assert [english for english, text in translations.items() if not text] == [], "see docs/studies.md, Language"
        assert [e for e, text in translations.items() if placeholders(e) != placeholders(text)] == []


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="needs gettext")
@pytest.mark.parametrize("language", TRANSLATED)
def test_the_compiled_catalogue_is_up_to_date(language, tmp_path):
    subprocess.run(["msgfmt", "-o", tmp_path / "new.mo", compiled(language).with_suffix(".po")], check=True)
    assert catalogue(tmp_path / "new.mo") == catalogue(compiled(language))


def test_no_volunteers_template_has_words_that_are_not_marked():
    not_words = (
        r"<aside class=\"preview\".*?</aside>|\{% blocktranslate.*?endblocktranslate %}|\{%.*?%}|\{\{.*?}}|\{#.*?#}"
    )
    for path in (ROOT / "templates" / "volunteer").rglob("*.html"):
        markup = re.sub(not_words, "", path.read_text("utf-8"), flags=re.DOTALL)
        spoken = re.findall(r'(?:aria-label|title|alt|placeholder)="(.*?)"', markup)
        assert re.findall("[A-Za-z]+", " ".join([re.sub("<.*?>", "", markup), *spoken])) == [], path.name


@pytest.mark.django_db
def test_default_wording_follows_the_language_and_the_researchers_own_stays():
    study = make_draft()
    english = study.consent
    study = update_study(study, language="de", consent=f"{english}\n\nKontakt: Raum 12")
    assert study.title == "Wie wirken diese Texte auf Sie?"
    assert re.fullmatch("Wir untersuchen.*löschen lassen.\n\nKontakt: Raum 12", study.consent, re.DOTALL)
    assert copy_study(study).consent == study.consent
    assert update_study(study, language="en").consent == f"{english}\n\nKontakt: Raum 12"
    with pytest.raises(WrongState, match="froze at launch"):
        update_study(open_study(), language="fr")


@pytest.mark.parametrize("language", ["en", "de"])
def test_default_wording_tells_experts_that_they_are_named_and_may_correct(db, language):
    usual = make_draft(language=language)
    panel = make_draft(template="experts", language=language, consent=f"{usual.consent}\n\nRoom 12")
    assert re.search("under your name|unter Ihrem Namen", panel.consent) and panel.consent.endswith("Room 12")
    assert re.search("can correct it|korrigieren", panel.instructions)
    assert update_study(panel, annotators=[]).instructions == usual.instructions


def test_practice_and_the_checks_sentence_can_be_the_researchers_own(db):
    own = {"language": "de", "own_practice": [PRACTICE], "check_sentence": "100%: bitte {answer} {wählen}."}
    study = open_study(**own)

    lineup, similarity = study.items.filter(kind=Kind.PRACTICE).order_by("pk")
    assert lineup.text.endswith("verhaften.")
    assert (similarity.text, similarity.accepted, similarity.explanation) == ("Ein Köter.", [3, 4], "Fast dasselbe.")
    check = study.items.get(kind=Kind.INSTRUCTED)
    assert re.fullmatch(r"100%: bitte (Ja|Nein), er ist \w+ \{wählen\}\.", check.explanation)


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        ({"language": "xx"}, "not a valid choice"),
        ({"check_sentence": "Bitte lesen."}, "where the answer"),
        ({"own_practice": [{"question": "pair"}]}, "needs exactly"),
        ({"own_practice": [PRACTICE | {"accepted": [6]}]}, "its question has 5"),
        ({"own_practice": [PRACTICE | {"question": "marking"}]}, "a rating or a choice"),
    ],
)
def test_bad_wording_is_refused(setting, reason):
    with pytest.raises(ValidationError, match=reason):
        make_draft(**setting)


def test_error_pages_are_in_the_studys_language_and_the_next_request_is_not(visitor, monkeypatch):
    def failing(error):
        def fail(*args, **options):
            raise error

        return fail

    study, person = open_study(language="fr"), visitor()
    person.client.raise_request_exception = False
    door = f"/s/{study.token}/"
    assert "pas été comprise" in person.submit({"ticket": "?"}, door).html
    assert '<html lang="fr">' in person.consent(door).html
    monkeypatch.setattr("annotation.views.steps.current_step", failing(RuntimeError))
    assert "Une erreur s’est produite" in person.open(person.url).html
    monkeypatch.setattr("annotation.views.steps.find_volunteer", failing(OperationalError))
    assert "Rien n’est perdu" in person.open(person.url).html
    assert "Aquí no hay nada" in visitor().client.get("/s/unknown/", headers={"Accept-Language": "es-MX"}).text
    assert get_language() == settings.LANGUAGE_CODE
    assert '<html lang="en">' in person.client.get("/").text


def test_no_default_says_who_wrote_the_texts_but_a_launched_study_keeps_its_words_and_their_translation(visitor):
    former = (
        "You will see two versions of a text. A person wrote one. A computer made the other from it.\n\n"
        "Pick the one that you think was modified. If you cannot tell, guess."
    )
    study = open_study(language="de", per_volunteer={"pair": 3}, task_instructions={"pair": former})

    assert "ein Mensch geschrieben" in visitor().consent(f"/s/{study.token}/").html
    assert "person wrote" not in " ".join(copy_study(study).task_instructions.values())


def test_a_question_without_instructions_is_announced_and_not_put_before_there_is_a_text(visitor):
    rating = {"kind": "rating", "options": ["Nie", "Immer"]}
    own = [rating | {"key": "a", "wording": "Lesen Sie. Zu 100 % wahr?"}]
    own += [rating | {"key": "b", "wording": "Lesen Sie. Gut?", "page": "a"}]
    study = open_study(language="de", own_questions=own, per_volunteer={"a": 3})

    page = visitor().consent(f"/s/{study.token}/").html

    assert re.findall("Sie werden gefragt: „(.*?)“", page) == [question["wording"] for question in own]
