"""Stores what 0.1.0 worked out each time that it was asked."""

import hashlib
from datetime import timedelta

from django.db import migrations
from django.db.models import F, Value
from django.db.models.functions import Replace

DATA = 0
SHORT_STUDY_SECONDS = 5 * 60


def settle(apps, schema_editor):
    for study in apps.get_model("annotation", "Study")._base_manager.all():
        end_parts(study)
        record_outcomes(study)
        link_invitations(study)
    volunteers = apps.get_model("annotation", "Volunteer").objects
    volunteers.update(lacks_places=F("excluded"))
    erasure = apps.get_model("annotation", "Erasure")
    erasure.objects.bulk_create(erasure(token=each.token) for each in volunteers.filter(progress="withdrawn"))


def end_parts(study):
    if study.closed_at:
        study.volunteers.filter(progress="active").update(progress="lapsed")
        present = study.closed_at - timedelta(minutes=study.lease_minutes)
        study.volunteers.filter(progress="lapsed", seen_at__gte=present, answers__kind=DATA).update(
            progress="cut short"
        )


def record_outcomes(study):
    """Everyone keeps the exit that they were given."""
    study.volunteers.filter(progress="no room").update(outcome="study full")
    study.volunteers.filter(progress="withdrawn").update(outcome="withdrew")
    study.volunteers.filter(withdrew_after_completing=True).update(outcome="completed")
    ended = study.volunteers.filter(progress__in=["finished", "cut short"])
    ended.update(outcome="completed")
    if study.exit_failed:
        enough = 1 if study.planned_seconds < SHORT_STUDY_SECONDS else 2
        ended.filter(excluded=True, failed_instructed__gte=enough).update(outcome="failed checks")


def link_invitations(study):
    for invitation in study.invitations.filter(used=True):
        token = hashlib.sha256(f"{study.token} {invitation.token} ".encode()).hexdigest()[:32]
        invitation.volunteer = study.volunteers.filter(token=token).first()
        invitation.save()


def mend_sona_links(apps, schema_editor):
    exits = ("exit_completed", "exit_declined", "exit_failed", "exit_full")
    mended = {name: Replace(name, Value("survey_code=XXXX"), Value("survey_code={id}")) for name in exits}
    apps.get_model("annotation", "Study")._base_manager.update(**mended)


class Migration(migrations.Migration):
    dependencies = [("annotation", "0003_outcomes_and_erasures")]

    operations = [migrations.RunPython(settle), migrations.RunPython(mend_sona_links)]
