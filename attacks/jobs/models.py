from django.db import models
from django.utils import timezone

from attacks.jobs.status import UNFINISHED, Status
from attacks.models.runs import Run


class JobQuerySet(models.QuerySet["Job"]):
    def unfinished(self) -> "JobQuerySet":
        return self.filter(status__in=UNFINISHED)


class Job(models.Model):
    """One unit of background work. This row is the truth; a broker's message carries only its id."""

    kind = models.CharField(max_length=20)
    title = models.CharField(max_length=300, blank=True)
    arguments = models.JSONField(default=dict)
    run = models.ForeignKey(Run, models.CASCADE, null=True, blank=True, related_name="jobs")

    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    attempt = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(
        default=timezone.now, help_text="When the sweeper steps in: the lease ends, or the message counts as lost."
    )
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(default=0)
    result = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        ordering = ("id",)
        indexes = [models.Index(fields=["status", "due_at"])]

    def __str__(self) -> str:
        return self.title or self.kind

    @property
    def unfinished(self) -> bool:
        return self.status in UNFINISHED
