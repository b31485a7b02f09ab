from collections import Counter, defaultdict

from django.apps.registry import Apps
from django.db import migrations
from django.db.models import Count


def work_out_class_maps(apps: Apps, schema_editor: object) -> None:
    """The victim was right about every text that was attacked here. A log's rows may be wrong, so most must agree."""
    for run in apps.get_model("attacks", "Run").objects.all():
        attacked = run.examples.filter(outcome__in=["successful", "failed"]).exclude(text__label="")
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for label, name, count in (
            attacked.exclude(class_before="").values_list("text__label", "class_before").annotate(Count("pk"))
        ):
            votes[label][name] = count
        predicted = {name for names in votes.values() for name in names}
        for label, names in votes.items():
            [(name, count)] = names.most_common(1)
            is_own_name = run.imported and (label in predicted or (label.isdecimal() and name.isdecimal()))
            run.class_map[label] = name if 2 * count > names.total() and not is_own_name else label
        run.save(update_fields=["class_map"])


class Migration(migrations.Migration):
    dependencies = [("attacks", "0005_class_maps_and_notes")]

    operations = [migrations.RunPython(work_out_class_maps)]
