from django.apps.registry import Apps
from django.db import migrations


def group_jobs(apps: Apps, schema_editor: object) -> None:
    Job, JobGroup, Run = (apps.get_model("attacks", name) for name in ("Job", "JobGroup", "Run"))
    for run in Run.objects.filter(imported=False):
        run.job_group = JobGroup.objects.create(kind="run", local=run.local)
        run.save(update_fields=["job_group"])
        Job.objects.filter(run=run).update(group=run.job_group)


class Migration(migrations.Migration):
    dependencies = [("attacks", "0002_job_groups")]

    operations = [migrations.RunPython(group_jobs)]
