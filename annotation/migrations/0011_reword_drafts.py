from django.db import migrations
from django.db.models import Value
from django.db.models.functions import Replace

# By question: the default words that were untrue of a paraphrase, and their successors.
REWORDED = {
    "lineup": ("a computer has changed a few words.", "a computer has changed something."),
    "pair": ("made the other from it, by changing a few words.", "made the other from it."),
}


def reword_drafts(apps, schema_editor):
    questions = apps.get_model("annotation", "Question").objects.filter(study__state="draft")
    for key, (old, new) in REWORDED.items():
        questions.filter(key=key).update(instructions=Replace("instructions", Value(old), Value(new)))


class Migration(migrations.Migration):
    dependencies = [("annotation", "0010_language")]

    operations = [migrations.RunPython(reword_drafts)]
