"""Where the originals of imported examples go: logs on the same texts share one data set."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, islice

from django.db.models import Count

from attacks.formats.example_survey import source_of
from attacks.formats.examples import ForeignExample
from attacks.models import Dataset, Text

PROBE_SIZE = 500
CANDIDATES = 5
# The share of a class's texts that must carry one label, for that label to be taken as the class's name.
AGREEMENT = 0.9


class Originals:
    """A file's sources, as digest -> label, lined up with the data set that suits them best.

    That is one which holds them all. Failing that, it is one made from other logs which shares at least half its
    texts or half of these; the rest are then added to it. Otherwise they get a new data set.
    """

    def __init__(self, sources: Mapping[int, str]) -> None:
        self.sources = sources
        self.home: Dataset | None = None
        self.ids: dict[int, int] = {}
        self.labels: dict[int, str] = {}
        for dataset in _candidates(sources):
            rows = dataset.texts.order_by("-pk").values_list("digest", "pk", "label").iterator()
            found = {source: (pk, label) for source, pk, label in rows if source in sources}
            overlaps = 2 * len(found) >= min(len(sources), dataset.size) and _may_change(dataset)
            if len(found) > len(self.ids) and (len(found) == len(sources) or overlaps):
                self.home = dataset
                self.ids = {source: pk for source, (pk, _) in found.items()}
                self.labels = {source: label for source, (_, label) in found.items()}
        self.class_names = self._learn_class_names()

    def missing_texts(self, examples: Iterable[ForeignExample], staging: Dataset) -> Iterator[Text]:
        missing = self.sources.keys() - self.ids.keys()
        for example in examples if missing else ():
            if (source := source_of(example, self.sources)) in missing:
                missing.remove(source)
                label = self.named(self.sources[source])
                yield Text(dataset_id=staging.pk, body=example.original, label=label, digest=source)

    def named(self, label: str) -> str:
        return self.class_names.get(label, label)

    def names_in_order(self, numbers: Sequence[int]) -> list[str]:
        """The names of classes 0, 1, ..., if the data set tells them all."""
        names = [self.class_names.get(str(number), "0") for number in range(len(numbers))]
        return [] if any(map(str.isdecimal, names)) or max(numbers, default=0) >= len(names) else names

    def publish(self, staging: Dataset) -> None:
        """Inside the import's last transaction."""
        dataset = Dataset.objects.select_for_update().get(pk=(self.home or staging).pk)
        if not self.home:
            # Later logs and runs share it, so it is not called after this log alone, though it answers to that.
            dataset.other_names = [] if Dataset.objects.named(staging.name) else [staging.name]
            dataset.name, dataset.ready = _free_name(f"originals of {staging.name}"[:100]), True
        elif _may_change(dataset) or staging.texts.exists():
            staging.texts.update(dataset=dataset)
            self._improve_labels()
        else:
            return
        labels = dict(dataset.texts.values_list("label").annotate(Count("pk")).order_by("label"))
        dataset.size = sum(labels.values())
        dataset.labels = {label: size for label, size in labels.items() if label}
        dataset.save()

    def _learn_class_names(self) -> dict[str, str]:
        """A log knows its classes by number; the data set's labels on the same texts tell their names."""
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for source, label in self.labels.items():
            if label and self.sources[source].isdecimal():
                votes[self.sources[source]][label] += 1
        winners = {number: labels.most_common(1)[0] for number, labels in votes.items()}
        return {number: name for number, (name, size) in winners.items() if size >= AGREEMENT * votes[number].total()}

    def _improve_labels(self) -> None:
        """An earlier log may have had no labels, or only numbers."""
        better: dict[str, list[int]] = defaultdict(list)
        for source, old in self.labels.items():
            new = self.named(self.sources[source])
            if new and not old:
                better[new].append(self.ids[source])
        for label, ids in better.items():
            for start in range(0, len(ids), PROBE_SIZE):
                Text.objects.filter(pk__in=ids[start : start + PROBE_SIZE]).update(label=label)
        renamed = {old: self.sources[source] for source, old in self.labels.items() if old.isdecimal()}
        for number, name in renamed.items():
            if name and not name.isdecimal():
                Text.objects.filter(dataset=self.home, label=number).update(label=name)


def _candidates(sources: Mapping[int, str]) -> list[Dataset]:
    """Digests have no index, which would slow every import, so a few of them are looked for in one scan."""
    probe = list(islice(sources, 0, None, len(sources) // PROBE_SIZE + 1))
    hits = Counter(Text.objects.filter(dataset__ready=True, digest__in=probe).values_list("dataset", flat=True))
    return list(Dataset.objects.filter(pk__in=[pk for pk, _ in hits.most_common(CANDIDATES)]).order_by("size", "pk"))


def _may_change(dataset: Dataset) -> bool:
    """Once our own methods have sampled it, a seed must go on giving the same sample."""
    return dataset.from_examples and not dataset.runs.filter(imported=False).exists()


def _free_name(name: str) -> str:
    names = (name if number == 1 else f"{name[:90]} ({number})" for number in count(1))
    return next(name for name in names if not Dataset.objects.named(name))
