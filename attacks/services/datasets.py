"""Finding a data set, and keeping its labels true."""

from django.db.models import Case, Count, F, Value, When

from attacks.engine.classes import ClassMap, clearest_name
from attacks.errors import InputError
from attacks.models import Dataset


def dataset_named(name: str) -> Dataset:
    if dataset := Dataset.objects.named(name):
        return dataset
    known = ", ".join(Dataset.objects.ready().values_list("name", flat=True)[:20]) or "none yet"
    raise InputError(
        f"There is no data set “{name}” (there are: {known}). Add one with: advstudy import_texts FILE --name NAME"
    )


def count_labels(dataset: Dataset) -> None:
    counts = dataset.texts.exclude(label="").values_list("label").annotate(Count("pk")).order_by("label")
    Dataset.objects.filter(pk=dataset.pk).update(labels=dict(counts))


def name_classes(dataset: Dataset, names: ClassMap) -> None:
    """Give numbered labels their names, in all that other tools' logs brought. Uploaded texts keep their labels."""
    for run in dataset.runs.visible():
        if run.imported:
            classes = {name: clearest_name(name, names.get(label, name)) for label, name in run.class_map.items()}
            run.examples.update(**{column: _renamed(column, classes) for column in ("class_before", "class_after")})
            run.class_map = {label: classes[name] for label, name in run.class_map.items()}
            if not run.classes and classes.keys() == set(map(str, range(len(classes)))):
                run.classes = [classes[str(number)] for number in range(len(classes))]
        if dataset.from_examples:
            run.class_map = {names.get(label, label): name for label, name in run.class_map.items()}
        run.save(update_fields=["class_map", "classes"])
    if dataset.from_examples:
        dataset.texts.update(label=_renamed("label", names))
        count_labels(dataset)


def _renamed(column: str, names: ClassMap) -> Case:
    return Case(*(When(**{column: old}, then=Value(new)) for old, new in names.items()), default=F(column))
