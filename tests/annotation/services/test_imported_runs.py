import pytest

from annotation.services.launching import launch
from annotation.services.studies import create_study
from attacks.engine.text.edits import Edit, apply_edits
from attacks.models import Run
from attacks.services.imports.examples import import_examples


@pytest.mark.django_db
def test_incrediblae_becomes_a_study_that_its_spacing_does_not_give_away(shared_data):
    with (shared_data / "ratings" / "incrediblae.csv").open("rb") as file:
        import_examples(file=file, name="InCrediblAE")
    study = create_study(name="Real examples", runs=Run.objects.all())
    launch(study, wait=True)
    variants = [apply_edits(item.original, [Edit(*row) for row in item.edit_rows]) for item in study.items.all()]
    assert study.items.exclude(method=None).count() >= 30
    assert not any(" ," in text or " ." in text for text in variants)
    assert any(ord(character) > 0xFFFF for text in variants for character in text)
