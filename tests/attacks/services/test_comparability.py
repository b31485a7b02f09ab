import pytest

from attacks.models import Run
from attacks.services.comparability import differences, victim_names
from tests.annotation.factories import make_dataset, make_run


def test_a_registered_model_and_its_full_name_are_one_victim(settings):
    settings.VICTIMS = {"sst2": "some/model"}
    runs = [Run(victim="some/model"), Run(victim="sst2", victim_fingerprint="abc"), Run(victim="other")]
    assert victim_names(runs) == ["sst2", "sst2", "other"]


@pytest.mark.django_db
def test_imported_runs_are_told_apart_by_their_texts():
    first, shuffled, other = (
        make_run(make_dataset(bodies), "log", [None, None]) for bodies in (["A", "B"], ["b", "a"], ["A", "C"])
    )
    assert differences([first, shuffled]) == []
    assert differences([first, other]) == ["These runs attacked different texts: of 3, they share 1."]


@pytest.mark.django_db
def test_runs_on_other_versions_of_the_synonyms_are_told_apart():
    dataset = make_dataset(["A", "B"])
    old, new = runs = [make_run(dataset, "best-first", [None, None]) for _ in range(2)]
    old.recipe = new.recipe = {"lexicon": "wordnet"}
    old.version, new.lexicon_version = "0.1.0", "abc"
    assert differences(runs) == ["These runs used different versions of the bundled synonyms: 0.1.0 and abc."]


@pytest.mark.django_db
def test_kinds_of_edit_are_named_where_they_are_not_the_usual():
    dataset = make_dataset(["A", "B"])
    plain, mixed = runs = [make_run(dataset, method, [None, None]) for method in ("greedy", "cv")]
    plain.recipe = {"method": "greedy", "preset": "standard", "max_rate": 0.1}
    mixed.recipe = plain.recipe | {"method": "cv", "edits": ["synonyms", "typos"]}
    assert "synonyms" not in plain.conditions
    assert "standard, with synonyms + typos, up to 10%" in mixed.conditions
    mixed.name = "Second try"
    assert "; cv, standard, " in mixed.conditions
    assert differences(runs) == [
        "These runs differ in more than their methods: kinds of edit (“synonyms” or “synonyms + typos”)."
    ]
