from django.conf import settings
from django.db import models

from advstudy.accounts.roles import Role, role_of


class Token(models.Model):
    """Lets a script act for a user. Only a hash of the secret is kept, so a copy of the database opens nothing."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens", db_index=False)
    name = models.CharField(max_length=100, help_text="What it is for, so that you know which one to revoke.")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    read_only = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ("-id",)
        constraints = [models.UniqueConstraint(fields=["user", "name"], name="token_names_differ_for_a_user")]

    def __str__(self) -> str:
        return self.name

    @property
    def role(self) -> Role:
        """Never more than its user may do today, and people are managed in the dashboard only."""
        return min(role_of(self.user), Role.READER if self.read_only else Role.RESEARCHER)


class Submission(models.Model):
    """A dashboard form that has just been sent, so that any web process can tell a repeat of it."""

    digest = models.CharField(max_length=64, unique=True)
    reply = models.BinaryField(default=b"", help_text="Empty until there is one. Only a repeat can unmask it.")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Submission {self.pk}"
