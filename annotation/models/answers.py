from django.db import models

from annotation.models.items import Item, Kind, Method
from annotation.models.places import Place
from annotation.models.studies import Study
from annotation.models.volunteers import Volunteer
from annotation.questions.base import Reply


def counting(path: str = "") -> models.Q:
    """The rule for which answers count, surplus or not. `path` leads to them from another model."""
    return models.Q(**{f"{path}kind": Kind.DATA, f"{path}volunteer__excluded": False})


class Answer(models.Model):
    """Inserted when given, so new answers come last by id. A correction replaces it; withdrawal deletes it.

    It repeats its item's kind, source, method and stratum, so that an analysis reads this table alone. A page with
    several questions leaves an answer to each, and the first of them fills the place.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="answers", db_index=False)
    volunteer = models.ForeignKey(Volunteer, models.CASCADE, related_name="answers", db_index=False)
    position = models.PositiveSmallIntegerField(help_text="Of the volunteer's step.")
    item = models.ForeignKey(Item, models.CASCADE, null=True, blank=True, related_name="answers")
    kind = models.PositiveSmallIntegerField(choices=Kind, default=Kind.DATA)
    source = models.PositiveIntegerField(null=True, blank=True)
    method = models.ForeignKey(Method, models.CASCADE, null=True, blank=True, related_name="+", db_index=False)
    shared = models.BooleanField(default=False)
    question = models.PositiveSmallIntegerField(help_text="The code of one of the study's questions.")
    choice = models.PositiveSmallIntegerField(help_text="The option picked, from 1; 0 unless exactly one is.")
    value = models.PositiveIntegerField(
        null=True, blank=True, help_text="As the question's kind scores it; for checks and practice, 1 = passed."
    )
    response = models.JSONField(null=True, blank=True, help_text="Whatever a choice and a value cannot hold.")
    place = models.OneToOneField(
        Place, models.CASCADE, null=True, blank=True, help_text="Empty unless it counts towards its item's quota."
    )
    surplus = models.BooleanField(default=False, help_text="Its place had gone to someone else.")
    active_ms = models.PositiveIntegerField(help_text="How long the page was in view, shared among its answers.")
    answered_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["study", "id", "place"])]  # with the place, progress is counted from it alone
        constraints = [
            models.UniqueConstraint(fields=["volunteer", "position", "question"], name="one_answer_per_question"),
            models.CheckConstraint(
                condition=models.Q(surplus=False) | models.Q(place=None), name="surplus_fills_no_place"
            ),
        ]

    def __str__(self) -> str:
        return f"Answer {self.pk}"

    @property
    def reply(self) -> Reply:
        return Reply(self.choice, self.value, self.response)
