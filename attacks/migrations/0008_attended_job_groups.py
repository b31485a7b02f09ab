from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("attacks", "0007_upload_options"),
    ]

    operations = [
        migrations.AddField(
            model_name="jobgroup",
            name="attended",
            field=models.BooleanField(
                default=False, help_text="A command is working through it, and workers only help."
            ),
        ),
    ]
