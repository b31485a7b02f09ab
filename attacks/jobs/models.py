from django.db import models
from django.utils import timezone


class Status(models.TextChoices):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = [Status.WAITING, Status.RUNNING]


class JobGroup(models.Model):
    """Jobs that make one thing between them. They save one at a time, and the first to fail ends them all."""

    kind = models.CharField(max_length=20)
    attended = models.BooleanField(default=False, help_text="A command is working through it, and workers only help.")
    local = models.BooleanField(
        default=False, help_text="Needs a file or module that workers may lack, so only its own command works on it."
    )

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    def lock(self) -> None:
        """Until the transaction ends. Lock a group before its jobs or what they make, or two writers can deadlock."""
        list(JobGroup.objects.filter(pk=self.pk).select_for_update().values_list("pk"))


class JobQuerySet(models.QuerySet["Job"]):
    def unfinished(self) -> "JobQuerySet":
        return self.filter(status__in=UNFINISHED)

    def standalone(self) -> "JobQuerySet":
        """Those that people follow one by one. A group's progress is shown by what it makes."""
        return self.filter(group=None)


class Job(models.Model):
    """One unit of background work. This row is the truth; a broker's message carries only its id."""

    kind = models.CharField(max_length=20)
    title = models.CharField(max_length=300, blank=True)
    arguments = models.JSONField(default=dict)
    group = models.ForeignKey(JobGroup, models.CASCADE, null=True, blank=True, related_name="jobs")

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
