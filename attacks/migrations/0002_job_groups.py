import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("attacks", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="JobGroup",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("kind", models.CharField(max_length=20)),
                (
                    "local",
                    models.BooleanField(
                        default=False,
                        help_text="Needs a file or module that workers may lack, so only its own command works on it.",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="job",
            name="group",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="jobs",
                to="attacks.jobgroup",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="job_group",
            field=models.OneToOneField(
                blank=True,
                help_text="Empty for an import.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                to="attacks.jobgroup",
            ),
        ),
    ]
