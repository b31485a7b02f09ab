from attacks.errors import InputError
from attacks.models import Dataset


def dataset_named(name: str) -> Dataset:
    if dataset := Dataset.objects.named(name):
        return dataset
    known = ", ".join(Dataset.objects.ready().values_list("name", flat=True)[:20]) or "none yet"
    raise InputError(
        f"There is no data set “{name}” (there are: {known}). Add one with: advstudy import_texts FILE --name NAME"
    )
