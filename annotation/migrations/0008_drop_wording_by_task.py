from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("annotation", "0007_fill_questions_and_digests")]

    operations = [migrations.RemoveField("study", name) for name in ("questions", "task_instructions", "scale")]
