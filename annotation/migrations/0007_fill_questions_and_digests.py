import re

from django.db import migrations

from attacks.engine.text.words import digest

# Code, key, title, kind, what is shown, role and options. Similarity's options are each study's scale.
TASKS = [
    (1, "similarity", "Similarity", "rating", "both", "meaning", None),
    (2, "lineup", "Line-up", "choice", "one", "detection", ["No, it is untouched", "Yes, it is modified"]),
    (3, "pair", "Pair", "choice", "both", "detection", ["Text A", "Text B"]),
    (4, "label", "Label", "choice", "one", "label", []),
]
INSTRUCTED, PRACTICE = 1, 3
CHECK_SENTENCE = re.compile(r"this is a reading check ?, so please answer .*?” here", re.IGNORECASE)
BATCH = 1000


def make_questions(apps, schema_editor):
    Study, Question = apps.get_model("annotation", "Study"), apps.get_model("annotation", "Question")
    Question.objects.bulk_create(
        Question(
            **{"study_id": study, "code": code, "key": key, "title": title, "kind": kind, "shows": shows, "role": role},
            wording=wordings[key],
            instructions=instructions.get(key, ""),
            options=scale if options is None else options,
            when="after",
        )
        for study, wordings, instructions, scale in Study._base_manager.values_list(
            "pk", "questions", "task_instructions", "scale"
        )
        for code, key, title, kind, shows, role, options in TASKS
        if key in wordings
    )


def digest_items(apps, schema_editor):
    items = apps.get_model("annotation", "Item").objects.exclude(kind=PRACTICE).order_by("pk")
    last = 0
    with schema_editor.connection.cursor() as cursor:
        while rows := list(items.filter(pk__gt=last).values_list("pk", "kind", "original")[:BATCH]):
            texts = ((CHECK_SENTENCE.sub("", text) if kind == INSTRUCTED else text, pk) for pk, kind, text in rows)
            digests = [(digest(text), pk) for text, pk in texts]
            cursor.executemany("UPDATE annotation_item SET digest = %s WHERE id = %s", digests)
            last = rows[-1][0]


class Migration(migrations.Migration):
    dependencies = [("annotation", "0006_questions")]

    operations = [migrations.RunPython(make_questions), migrations.RunPython(digest_items)]
