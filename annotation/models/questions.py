from django.db import models

from annotation.models.studies import Study
from annotation.questions.base import QuestionSpec
from annotation.questions.definitions import FIELDS, LONGEST, restore


class Question(models.Model):
    """A question's definition. Its kind, in `annotation.questions`, checks it and gives it behaviour."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="question_rows", db_index=False)
    code = models.PositiveSmallIntegerField(help_text="How the study's places, steps and answers name it.")
    key = models.CharField(max_length=LONGEST["key"])
    kind = models.CharField(max_length=20)
    wording = models.TextField()
    title = models.CharField(max_length=LONGEST["title"], blank=True)
    instructions = models.TextField(blank=True)
    options = models.JSONField(default=list, blank=True)
    shows = models.CharField(max_length=10)
    role = models.CharField(max_length=10)
    page = models.CharField(max_length=LONGEST["page"], blank=True)
    when = models.CharField(max_length=10)

    class Meta:
        ordering = ("code",)
        constraints = [
            models.UniqueConstraint(fields=["study", "code"], name="question_codes_differ_within_a_study"),
            models.UniqueConstraint(fields=["study", "key"], name="question_keys_differ_within_a_study"),
        ]

    def __str__(self) -> str:
        return self.key

    @property
    def spec(self) -> QuestionSpec:
        return restore({name: getattr(self, name) for name in FIELDS}, self.code)
