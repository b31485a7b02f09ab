from django.db import models

from annotation.models.items import Item, Kind, Method
from annotation.models.places import Place
from annotation.models.studies import Study
from annotation.models.volunteers import Volunteer


def counting(path: str = "") -> models.Q:
    """The rule for which answers count, surplus or not. `path` leads to them from another model."""
    return models.Q(**{f"{path}kind": Kind.DATA, f"{path}volunteer__excluded": False})


class Answer(models.Model):
    """Inserted when given, so new answers come last by id. A choice never changes; withdrawal deletes it.

    It repeats its item's kind, source, method and stratum, so that an analysis reads this table alone.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="answers", db_index=False)
    volunteer = models.ForeignKey(Volunteer, models.CASCADE, related_name="answers", db_index=False)
    position = models.PositiveSmallIntegerField(help_text="Of the volunteer's step.")
    item = models.ForeignKey(Item, models.CASCADE, related_name="answers")
    kind = models.PositiveSmallIntegerField(choices=Kind, default=Kind.DATA)
    source = models.PositiveIntegerField()
    method = models.ForeignKey(Method, models.CASCADE, null=True, blank=True, related_name="+", db_index=False)
    shared = models.BooleanField()
    task = models.PositiveSmallIntegerField(help_text="The task's code.")
    choice = models.PositiveSmallIntegerField(help_text="The option picked, from 1.")
    value = models.PositiveSmallIntegerField(
        help_text="Similarity 1-5; line-up 1 = said modified; pair and label 1 = right; check and practice 1 = passed."
    )
    place = models.OneToOneField(
        Place, models.CASCADE, null=True, blank=True, help_text="Empty unless it counts towards its item's quota."
    )
    surplus = models.BooleanField(default=False, help_text="Its place had gone to someone else.")
    active_ms = models.PositiveIntegerField(help_text="How long the page was in view.")
    answered_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["study", "id", "place"])]  # with the place, progress is counted from it alone
        constraints = [
            models.UniqueConstraint(fields=["volunteer", "position"], name="one_answer_per_step"),
            models.CheckConstraint(condition=models.Q(choice__gte=1, value__lte=5), name="answer_is_in_range"),
            models.CheckConstraint(
                condition=models.Q(surplus=False) | models.Q(place=None), name="surplus_fills_no_place"
            ),
        ]

    def __str__(self) -> str:
        return f"Answer {self.pk}"
