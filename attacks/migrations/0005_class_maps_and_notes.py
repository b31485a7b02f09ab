from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("attacks", "0004_jobs_forget_runs"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="class_map",
            field=models.JSONField(
                blank=True,
                default=dict,
                help_text="A label of the data set -> the class that it means in this run’s examples.",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="notes",
            field=models.JSONField(blank=True, default=list, help_text="On how the file was read."),
        ),
    ]
