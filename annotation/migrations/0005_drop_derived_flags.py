from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0004_settle_outcomes"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="invitation",
            name="used",
        ),
        migrations.RemoveField(
            model_name="volunteer",
            name="withdrew_after_completing",
        ),
    ]
