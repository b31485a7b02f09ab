import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0002_two_instructed_checks"),
    ]

    operations = [
        migrations.CreateModel(
            name="Erasure",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("token", models.CharField(help_text="The volunteer's.", max_length=32, unique=True)),
            ],
        ),
        migrations.AddField(
            model_name="invitation",
            name="volunteer",
            field=models.OneToOneField(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="invitation",
                to="annotation.volunteer",
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="link_replaced_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="volunteer",
            name="lacks_places",
            field=models.BooleanField(
                default=False, help_text="Others may hold places on their list, so each answer must ask for its own."
            ),
        ),
        migrations.AddField(
            model_name="volunteer",
            name="outcome",
            field=models.CharField(
                choices=[
                    ("completed", "Completed"),
                    ("failed checks", "Failed"),
                    ("no consent", "Declined"),
                    ("withdrew", "Withdrawn"),
                    ("study full", "Full"),
                    ("unfinished", "Unfinished"),
                ],
                default="unfinished",
                help_text="Set as they end.",
                max_length=13,
            ),
        ),
        migrations.AlterField(
            model_name="volunteer",
            name="progress",
            field=models.CharField(
                choices=[
                    ("active", "Answering"),
                    ("lapsed", "Left"),
                    ("finished", "Finished"),
                    ("cut short", "Cut short"),
                    ("no room", "Came back too late"),
                    ("withdrawn", "Withdrew"),
                ],
                default="active",
                max_length=10,
            ),
        ),
    ]
