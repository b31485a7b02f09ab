from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("attacks", "0003_group_the_jobs_of_runs")]

    operations = [
        migrations.RemoveField(model_name="job", name="run"),
        migrations.RemoveField(model_name="run", name="local"),
    ]
